// Lets the reader dismiss the notice, and keeps a reload from showing it again.

const notice = document.getElementById("notice");
if (notice) {
  const dismiss = notice.querySelector("button");
  dismiss.hidden = false;
  dismiss.onclick = () => notice.remove();
  // A refusal stays in the address, which keeps what was typed. Other news is told once.
  if (!notice.matches(".bad") && !document.querySelector(".question")) {
    const address = new URL(location);
    address.searchParams.delete("answer");
    history.replaceState(null, "", address);
  }
}
