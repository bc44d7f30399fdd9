// A fight's length, its survival curve and its endings.

import { byId, element, fill } from "./dom.js";
import { NEARLY_CERTAIN, approximate, chanceOf, decimal, own, percent } from "./figures.js";
import { baselineGap, headline, showCard } from "./parts.js";

export const USUAL_ROUNDS = 50;
const MOST_ROUNDS = 400;
const NEGLIGIBLE = 0.01;

/** How many rounds show the shape of a fight that the usual number doesn't; or else undefined. */
export function roundsToShow(reply) {
  const fight = reply?.result?.results[0];
  if (!fight?.mean || chanceOf(fight.unfinished) < 0.1) return undefined;
  return Math.min(MOST_ROUNDS, USUAL_ROUNDS * Math.ceil(approximate(fight.mean) / 20 + 1));
}

export function showFight(reply, baseline, view) {
  showCard(byId("fight"), reply, [baseline], view, (result) => {
    const both = [result, baseline?.result].filter(Boolean).map((each) => each.results[0]);
    const curves = both.map(stillGoing);
    const means = both.map(({ mean }) => (mean === null ? "no end" : decimal(approximate(mean))));
    const medians = both.map((fight, side) => median(fight, curves[side]));
    return [
      element(
        ".headlines",
        headline("Mean rounds", means[0], means[1], both[0].mean ?? ""),
        headline("Half are over by", medians[0], medians[1]),
      ),
      chart(curves),
      endings(both),
      baselineGap(baseline),
    ];
  });
}

/** The chance that it goes on after each round, from round 0. */
function stillGoing({ ends_on: endsOn, unfinished, rounds }) {
  const ends = new Map(endsOn);
  const first = endsOn[0]?.[0] ?? Infinity;
  const curve = [];
  for (let round = rounds, left = chanceOf(unfinished); round >= 0; round -= 1) {
    curve[round] = round < first ? 1 : Math.min(left, NEARLY_CERTAIN);
    left += chanceOf(ends.get(round) ?? "0");
  }
  return curve;
}

function median({ never, rounds }, curve) {
  const round = curve.findIndex((chance) => chance <= 0.5 + 1e-12);
  if (round >= 0) return `round ${round}`;
  return chanceOf(never) > 0.5 ? "never" : `past ${rounds}`;
}

function chart(curves) {
  const settled = (curve) => {
    const round = curve.findIndex((chance) => chance < NEGLIGIBLE);
    return round < 0 ? curve.length - 1 : round;
  };
  const needed = Math.max(4, ...curves.map(settled));
  const step = [1, 2, 5, 10, 20, 50, 100].find((size) => needed / size <= 6);
  const last = Math.ceil(needed / step) * step;
  const ticks = Array.from({ length: last / step + 1 }, (_, n) => n * step);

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
    plot.style.setProperty("--chance", now);
    fill(
      caption,
      element("strong", percent(now)),
      ` still going after round ${chosen}`,
      before !== undefined && element("span.before", ` was ${percent(before)}`),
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
  choose(curves[0].findIndex((chance) => chance <= 0.5) >>> 0);
  return element("figure", plot, caption);
}

function drawing(curves, last) {
  const shape = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const pair of Object.entries(attributes)) made.setAttribute(...pair);
    return made;
  };
  const [now, before] = curves.map(
    (curve) =>
      `M${curve
        .slice(0, last + 1)
        .map((chance, round) => `${round} ${1 - chance}`)
        .join("L")}`,
  );
  return fill(
    shape("svg", { viewBox: `0 0 ${last} 1`, preserveAspectRatio: "none", "aria-hidden": true }),
    shape("path", { class: "area", d: `${now}V1H0Z` }),
    before && shape("path", { class: "curve before", d: before }),
    shape("path", { class: "curve", d: now }),
  );
}

function endings([now, before]) {
  const rows = Object.entries(now.endings).map(([label, exact]) => [
    label,
    exact,
    own(before?.endings, label),
  ]);
  if (now.never !== "0") rows.push(["never ends", now.never, before?.never]);
  const row = ([label, exact, earlier]) =>
    element(
      "li",
      element("span", label),
      element("strong", percent(chanceOf(exact))),
      earlier !== undefined &&
        earlier !== exact &&
        element("span.before", `was ${percent(chanceOf(earlier))}`),
    );
  return element("ul.endings", { ariaLabel: "How it ends" }, rows.map(row));
}
