// The server runs a form once, however often it is sent. This keeps a second click from pressing what has taken the button's place.
// It is no module, since a page can be clicked before those have run.

{
  const echoLasts = 1500; // milliseconds from when the next page is shown
  const echoReaches = 12; // pixels
  const shown = performance.now();
  const pressed = JSON.parse(sessionStorage.getItem("pressed"));
  sessionStorage.removeItem("pressed");

  addEventListener("click", (click) => {
    if (!click.detail) return; // from the keyboard
    const { clientX: x, clientY: y } = click;
    if (pressed && performance.now() - shown < echoLasts && Math.hypot(x - pressed.x, y - pressed.y) < echoReaches) click.preventDefault();
    else if (click.target.closest("button")?.form?.method === "post") sessionStorage.setItem("pressed", JSON.stringify({ x, y }));
  }, { capture: true });

  addEventListener("submit", ({ target }) => target.setAttribute("aria-busy", "true"));

  // A page that the browser kept for Back would show the past, and its forms would get their old answers.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
