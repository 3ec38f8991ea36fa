// Lights a node of the map, with all that it leads to and comes from.

const all = (selector) => [...document.querySelectorAll(selector)];

function light({ target }) {
  const name = target.closest?.("[data-node]")?.dataset.node;
  const edges = all(".edge");
  const walk = (node, near, far) =>
    edges.filter((edge) => edge.dataset[near] === node).flatMap((edge) => [edge, ...walk(edge.dataset[far], near, far)]);
  const lit = [...walk(name, "from", "to"), ...walk(name, "to", "from")];
  const names = [name, ...lit.flatMap((edge) => [edge.dataset.from, edge.dataset.to])];
  for (const edge of edges) edge.toggleAttribute("data-lit", lit.includes(edge));
  for (const node of all("[data-node]")) node.toggleAttribute("data-lit", names.includes(node.dataset.node));
}

if (document.getElementById("map")) {
  addEventListener("pointerover", light);
  addEventListener("focusin", light);
}
