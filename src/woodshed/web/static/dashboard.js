// The theme and the keyboard. Every page works without this file.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const one = (selector) => document.querySelector(selector);
let going = false;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  root.dataset.theme = next;
  if (next === system) localStorage.removeItem("theme");
  else localStorage.theme = next;
}

function step(by) {
  const rows = [...document.querySelectorAll("[data-row], .timeline summary")];
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : at + by]?.focus();
}

function press(key) {
  const target = one(`[data-${going ? "go" : "key"}="${CSS.escape(key)}"]`);
  // A decision's key only moves to its button: a stray letter must not approve anything.
  if (target?.closest("form")) target.focus();
  else if (target) target.click();
  else if (!going && (key === "j" || key === "k")) step(key === "j" ? 1 : -1);
  else if (key === "/") location.assign("/findings#search");
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (press(event.key)) event.preventDefault();
  going = !going && event.key === "g";
});

addEventListener("DOMContentLoaded", () => {
  one("#theme")?.addEventListener("click", switchTheme);
  one("#project")?.addEventListener("change", (event) => event.target.form.submit());
});
