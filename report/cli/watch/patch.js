// Patches the DOM to match the next version of the page. Unchanged nodes and the scroll position are preserved.

const BLOCK_SELECTOR = "p, li, dt, dd, h1, h2, h3, h4, h5, h6, pre, tr, figcaption, img, .equation";

const extractLetters = (text) => text.replace(/\P{L}+/gu, "");

// Keys for matching an old element with a new one, from the most to the least specific.
// Some ignore digits, because adding a footnote or a citation renumbers the others.
const MATCH_KEYS = [
  (element) => element.textContent || element.getAttribute("src"),
  (element) => extractLetters(element.textContent),
  (element) => extractLetters(element.textContent.slice(0, 200)).slice(0, 40),
  (element) => element.className,
  () => "",
];

// Make the current document equal to `newDocument`, whose nodes may be moved out of it.
function replacePage(newDocument) {
  const anchors = scrollY > 0 ? findVisibleBlocks() : [];
  copyAttributes(document.documentElement, newDocument.documentElement);
  patchElement(document.head, newDocument.head);
  patchElement(document.body, newDocument.body);
  const connected = anchors.filter(({ block }) => block.isConnected);
  const anchor = connected.find(({ block, text }) => extractLetters(block.textContent) === text) ?? connected[0];
  if (!anchor) return;
  const offset = anchor.block.getBoundingClientRect().top - anchor.top;
  if (Math.abs(offset) >= 0.5) scrollBy({ top: offset, behavior: "instant" });
}

// Return the blocks in the viewport, with their positions. Those that start above it come last.
function findVisibleBlocks() {
  const visible = [];
  for (const block of document.body.querySelectorAll(BLOCK_SELECTOR)) {
    const { top, bottom } = block.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight && !block.closest("nav.contents")) {
      visible.push({ block, top, text: extractLetters(block.textContent) });
    }
  }
  return [...visible.filter(({ top }) => top >= 0), ...visible.filter(({ top }) => top < 0)];
}

// Make `oldElement` equal to `newElement`, reusing its children where possible.
function patchElement(oldElement, newElement) {
  copyAttributes(oldElement, newElement);
  const oldNodes = [...oldElement.childNodes], newNodes = [...newElement.childNodes];
  let prefixLength = 0, nextNode = null; // `nextNode` follows the range of nodes that differ
  while (oldNodes[prefixLength]?.isEqualNode(newNodes[prefixLength])) prefixLength++;
  while (oldNodes.length > prefixLength && newNodes.length > prefixLength && oldNodes.at(-1).isEqualNode(newNodes.at(-1))) {
    nextNode = oldNodes.pop();
    newNodes.pop();
  }
  const removedNodes = new Set(oldNodes.slice(prefixLength)), addedNodes = newNodes.slice(prefixLength);
  const matches = matchElements(removedNodes, addedNodes);
  for (const node of removedNodes) node.remove();
  for (const node of addedNodes.reverse()) {
    const match = matches.get(node);
    if (match && !match.isEqualNode(node)) patchElement(match, node);
    if (!match || match.nextSibling !== nextNode) oldElement.insertBefore(match ?? node, nextNode);
    nextNode = match ?? node;
  }
}

// Return a map from elements of `newNodes` to matching elements, which are deleted from the set `oldNodes`.
function matchElements(oldNodes, newNodes) {
  const matches = new Map();
  const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
  for (const matchKey of MATCH_KEYS) {
    const getKey = (element) => `${element.tagName} ${matchKey(element)}`;
    const candidates = Map.groupBy([...oldNodes].filter(isElement), getKey);
    for (const newElement of newNodes.filter((node) => isElement(node) && !matches.has(node))) {
      const match = candidates.get(getKey(newElement))?.shift();
      if (match) {
        matches.set(newElement, match);
        oldNodes.delete(match);
      }
    }
  }
  return matches;
}

function copyAttributes(target, source) {
  for (const name of target.getAttributeNames()) {
    if (!source.hasAttribute(name)) target.removeAttribute(name);
  }
  for (const attribute of source.attributes) {
    if (target.getAttribute(attribute.name) !== attribute.value) {
      target.setAttributeNode(attribute.cloneNode());
    }
  }
}
