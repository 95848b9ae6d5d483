// The theme, the keyboard and live pages. Every page works without this file.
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
  const selector = `[data-${going ? "go" : "key"}="${CSS.escape(key)}"]`;
  const target = one(`:target ${selector}`) ?? one(selector);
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
  const box = event.key === " " && event.target.closest("li")?.querySelector("[name=chosen]");
  if (box && box !== event.target) {
    box.click();
    event.preventDefault();
  } else if (press(event.key)) event.preventDefault();
  going = !going && event.key === "g";
});

// The second click of a double click may land on the next page, where Apply has replaced Approve.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
});

function openTarget() {
  const details = one(":target details");
  if (details) details.open = true;
}

const control = (element) => element.getAttribute("href") ?? element.form?.getAttribute("action");

// A page that is still changing fetches itself again, unless that would undo what the visitor did.
async function renew(shown) {
  const main = one("main");
  const fields = [...main.querySelectorAll("input, textarea")];
  const busy = () =>
    document.hidden ||
    !getSelection().isCollapsed ||
    main.querySelector(":is(input, textarea, select):focus, details[data-touched]") ||
    fields.some((each) => each.value !== each.defaultValue || each.checked !== each.defaultChecked);
  const answer = busy() ? null : await fetch(location.href).catch(() => null);
  if (answer && !answer.ok) return;
  const page = answer && new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = page?.querySelector("main");
  if (fresh && !busy() && fresh.textContent !== shown) {
    const focused = control(document.activeElement);
    shown = fresh.textContent;
    main.replaceChildren(...fresh.childNodes);
    const same = [...main.querySelectorAll("a, button")].find((each) => control(each) === focused);
    if (focused) same?.focus({ preventScroll: true });
    if (location.hash) location.replace(location.hash);
    openTarget();
  }
  watch(shown);
}

function watch(shown) {
  if (one("[data-live]")) setTimeout(renew, 1000, shown);
}

addEventListener("click", (event) => event.target.closest("details")?.setAttribute("data-touched", ""));
addEventListener("hashchange", openTarget);
addEventListener("load", openTarget);
addEventListener("DOMContentLoaded", () => {
  watch(one("main").textContent);
  one("#every")?.addEventListener("change", ({ target }) => {
    for (const box of target.form.querySelectorAll("[name=chosen]")) box.checked = target.checked;
  });
  one("#theme")?.addEventListener("click", switchTheme);
  one("#project")?.addEventListener("change", (event) => event.target.form.submit());
});
