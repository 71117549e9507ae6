// Lays out the regions that the server renders, and reports what the user does. See page.py.

const root = document.getElementById("root");
const offline = document.getElementById("offline");
const recent = [];
let sent = 0;
let inbox;

const findInbox = () => root.querySelector('input[value^="[["]');
const sayIfWatched = () => send("watched", !document.hidden);

function send(action, value = "") {
  const found = findInbox();
  if (!found || !offline.hidden) return;
  if (found !== inbox) recent.length = 0; // a new connection must not hear old edits again
  inbox = found;
  if (action === "seek" && recent.at(-1)?.[1] === "seek") recent.pop();
  recent.push([++sent, action, String(value)]);
  recent.splice(0, recent.length - 32);
  const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  set.call(inbox, JSON.stringify(recent)); // React ignores a plain assignment
  inbox.dispatchEvent(new Event("input", { bubbles: true }));
}

const shown = new WeakSet();
let greeted; // the inbox of the connection that knows that this page is up
let pressed; // replacing a control between press and release would lose the click

function showRegions() {
  offline.hidden = root.textContent.includes("Connected"); // viser's own status line
  const inUse = pressed ?? document.activeElement?.closest("input, select");
  for (const template of root.querySelectorAll("template[data-for]")) {
    const region = document.getElementById(template.dataset.for);
    if (shown.has(template) || region.contains(inUse)) continue;
    shown.add(template);
    const scrolled = region.querySelector("[data-keeps-scroll]")?.scrollTop;
    region.replaceChildren(template.content.cloneNode(true));
    if (scrolled) region.querySelector("[data-keeps-scroll]")?.scrollTo(0, scrolled);
    region.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }
  if (findInbox() !== greeted && root.querySelector("template[data-for=clock]")) {
    greeted = findInbox();
    requestAnimationFrame(() => requestAnimationFrame(sayIfWatched));
  }
}

new MutationObserver(showRegions).observe(root, {
  childList: true,
  characterData: true,
  subtree: true,
});
showRegions();

document.addEventListener("visibilitychange", sayIfWatched);
document.addEventListener("focusout", () => setTimeout(showRegions));
document.addEventListener("pointerdown", ({ target }) => (pressed = target.closest("button")));
for (const end of ["pointerup", "pointercancel"]) {
  document.addEventListener(end, () => {
    pressed = null;
    setTimeout(showRegions);
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-action]");
  if (button) send(button.dataset.action, button.value);
});

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.action) return;
  send(target.dataset.action, target.name ? `${target.name}=${target.value}` : target.value);
  if (target.nextElementSibling?.matches("output")) target.nextElementSibling.value = target.value;
});

// Give the keys back to the page once a choice is made.
document.addEventListener("change", ({ target }) => target.type !== "range" && target.blur());
document.addEventListener("pointerup", ({ target }) => target.type === "range" && target.blur());

document.addEventListener("pointerdown", (down) => {
  const track = down.target.closest("[data-first]");
  if (!track) return;
  const { left, width } = track.getBoundingClientRect();
  const [first, last] = [Number(track.dataset.first), Number(track.dataset.last)];
  const seek = ({ clientX }) => {
    const share = Math.min(Math.max((clientX - left) / width, 0), 1);
    send("seek", Math.round(first + share * (last - first)));
  };
  const drag = new AbortController();
  document.addEventListener("pointermove", seek, drag);
  for (const end of ["pointerup", "pointercancel"]) {
    document.addEventListener(end, () => drag.abort(), drag);
  }
  seek(down);
});

// A key presses the button that names it. Capturing keeps it from viser's camera.
window.addEventListener(
  "keydown",
  (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, select")) return;
    const button = [...document.querySelectorAll("button[data-key]")].find(
      ({ dataset }) => dataset.key === event.key.toLowerCase(),
    );
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  },
  true,
);
