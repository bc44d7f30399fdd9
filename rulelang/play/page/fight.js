// A fight's length, its survival curve and its endings; and who wins a battle.

import { byId, element, fill, prose } from "./dom.js";
import { bars } from "./odds.js";
import { baselineGap, earlier, exactly, glance, headline, showCard, whyNot } from "./parts.js";

const MOST_TICKS = 6;

export function showFight(reply, baseline, view) {
  showCard(byId("fight"), reply, [baseline, view.was], view, (fight) => {
    const both = [fight, baseline?.result].filter(Boolean);
    const figures = (key) => both.map((each) => each[key]);
    return [
      element(
        ".headlines",
        headline("Mean rounds", figures("mean"), view),
        headline("Half are over by", figures("median"), view),
      ),
      fight.going.length > 0 && chart(both, view),
      !fight.order && endings(both, view),
      fight.incomplete &&
        element("p.caption", "Some rounds are left out. ", prose(fight.incomplete)),
      baselineGap(whyNot(baseline)),
    ];
  });
}

/** Each curve has the chance that the fight goes on after each round, from round 0. */
function chart(both, view) {
  const curves = both.map((fight) => fight.going).filter((curve) => curve.length);
  const last = Math.max(...curves.map((curve) => curve.length - 1));
  const power = 10 ** Math.floor(Math.log10(Math.max(1, last / MOST_TICKS)));
  const step = power * [1, 2, 5, 10].find((times) => last / (power * times) <= MOST_TICKS);
  const ticks = Array.from({ length: Math.floor(last / step) + 1 }, (_, n) => n * step);

  const caption = element("figcaption");
  const plot = element(
    ".plot",
    { tabIndex: 0, role: "slider", ariaLabel: "Round", ariaValueMin: 0, ariaValueMax: last },
    [100, 50, 0].map((level) => element("span.level", { "--at": level / 100 }, `${level}%`)),
    ticks.map((round) => element("span.tick", { "--at": round / last }, round)),
    drawing(curves, last),
    element(".cursor"),
  );
  let chosen;
  const choose = (round) => {
    chosen = Math.max(0, Math.min(round, last, curves[0].length - 1));
    const [now, before] = curves.map((curve) => curve[chosen]);
    plot.style.setProperty("--round", chosen / last);
    plot.style.setProperty("--chance", now.size);
    fill(
      caption,
      element("strong", now.text),
      ` still going after round ${chosen}`,
      before && before.text !== now.text && [" ", earlier(now, before, view)],
    );
    Object.assign(plot, { ariaValueNow: chosen, ariaValueText: caption.textContent });
  };
  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    choose(Math.round(((clientX - left) / width) * last));
  };
  plot.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last }[event.key];
    if (move) (event.preventDefault(), choose(chosen + move));
  };
  choose(both[0].median.size ?? last);
  return element("figure", plot, caption);
}

function drawing(curves, last) {
  const shape = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const pair of Object.entries(attributes)) made.setAttribute(...pair);
    return made;
  };
  const [now, before] = curves.map(
    (curve) => `M${curve.map((chance, round) => `${round} ${1 - chance.size}`).join("L")}`,
  );
  return fill(
    shape("svg", { viewBox: `0 0 ${last} 1`, preserveAspectRatio: "none", "aria-hidden": true }),
    shape("path", { class: "area", d: `${now}V1H0Z` }),
    before && shape("path", { class: "curve before", d: before }),
    shape("path", { class: "curve", d: now }),
  );
}

function endings(both, view) {
  const row = ({ label, chances: [chance, other] }) =>
    element(
      "li",
      element("span", label),
      element("strong", exactly(chance), chance.text),
      earlier(chance, other, view),
    );
  return element("ul.endings", { ariaLabel: "How it ends" }, paired(both, "endings").map(row));
}

/** Each label with its chance, and then the baseline's if it has one. */
function paired([now, before], key) {
  const then = new Map(before?.[key]);
  return now[key].map(([label, chance]) => ({
    label,
    chances: [chance, then.get(label)].filter(Boolean),
  }));
}

export function showWins(reply, baseline, view) {
  showCard(byId("wins"), reply, [baseline, view.was], view, (battle) => {
    const both = [battle, baseline?.result].filter(Boolean);
    const wins = paired(both, "endings");
    return [
      element(
        ".headlines",
        wins.map(({ label, chances }) => headline(label, chances, view)),
      ),
      element(
        ".split",
        { ariaHidden: "true" },
        wins.map(({ chances }) => element("", { "--share": chances[0].size })),
      ),
      [...battle.sides, battle.order].map((line) => element("p.caption", line)),
      battle.standing.length > 0 && [
        element("h3", "Who is left"),
        bars(paired(both, "standing"), 1),
      ],
      baselineGap(whyNot(baseline)),
    ];
  });
  if (reply) glance(...(reply.result?.endings[0] ?? []));
}
