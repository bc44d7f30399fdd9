// Says so if one of the page's own files doesn't arrive. It is no module, so it needs none of them.

function sayBroken() {
  document.getElementById("waiting").hidden = true;
  document.getElementById("broken").hidden = false;
  document.getElementById("broken").querySelector("button").onclick = () => location.reload();
}

addEventListener(
  "error",
  ({ target }) => {
    if (!target.matches?.("script, link[rel=stylesheet]")) return;
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", sayBroken);
    else sayBroken();
  },
  true,
);
