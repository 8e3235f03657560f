// Builds elements. Strings become text nodes, so no text is ever read as HTML.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.hint", {title: "…"}, "text")`. Attributes are optional, and `onclick` adds a listener. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const nameOf = (node) => `${node.tagName} ${node.id || node.ariaLabel || node.textContent}`;

/** Replaces the children. Keyboard focus moves to the new element with the same id, or else name. */
export function fill(parent, ...children) {
  const active = document.activeElement;
  const focused = parent !== active && parent.contains(active) && nameOf(active);
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const twin = [...parent.querySelectorAll(active.tagName)].find((one) => nameOf(one) === focused);
  twin?.focus({ preventScroll: true });
}

/** A decorative drawing of one path. */
export function drawing(className, viewBox, outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("class", className);
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/** Calls `then` once, when the node has first come into view. */
export function whenInView(node, then) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    then();
  });
  observer.observe(node);
}
