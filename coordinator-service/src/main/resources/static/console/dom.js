// Builds elements. A string always becomes a text node, so no value is ever read as markup.

/** `on…` attributes are listeners, and `style` is an object, since the page's policy forbids inline styles. */
export function el(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Replaces an element's children. Arrays are flattened, and null, undefined and booleans left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && typeof child !== 'boolean') {
      fragment.append(child);
    }
  }
  element.replaceChildren(fragment);
  return element;
}

export const px = (length) => `${length}px`;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (name === 'style') {
      Object.assign(element.style, value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  return fill(element, children);
}
