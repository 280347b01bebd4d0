const screens = [...document.querySelectorAll("pre")];
const claims = document.querySelector("select");
let shown = 0;

function show(index) {
  if (!screens[index]) return;
  shown = index;
  screens.forEach((screen, at) => (screen.hidden = at !== shown));
  claims.selectedIndex = screens[shown].dataset.record;
  document.querySelector("output").textContent = `${screens[shown].title} · ${shown + 1} of ${screens.length}`;
  history.replaceState(null, "", `#${shown + 1}`);
}

function showView(view) {
  show(screens.findIndex(({ dataset }) => +dataset.record === claims.selectedIndex && dataset.view === view));
}

const moves = { " ": 1, ArrowRight: 1, PageDown: 1, Backspace: -1, ArrowLeft: -1, PageUp: -1 };
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in moves) {
    event.preventDefault();
    document.activeElement.blur();
    show(shown + moves[event.key]);
  } else {
    showView(event.key);
  }
});
document.querySelector("#back").onclick = () => show(shown - 1);
document.querySelector("#next").onclick = () => show(shown + 1);
claims.onchange = () => showView("1");
document.querySelector("nav").hidden = false;
const linked = location.hash.slice(1) - 1;
show(screens[linked] ? linked : 0);
