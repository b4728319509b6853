// Numbers and elements, as the page shows them.

const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const GROUPED = new Intl.NumberFormat("en");

const unitOf = ns => UNITS.find(([size]) => ns >= size) || UNITS[3];

export const count = number => GROUPED.format(number);

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// To four digits.
export function duration(ns) {
  const [size, unit] = unitOf(ns);
  return `${size === 1 ? Math.round(ns) : (ns / size).toPrecision(4)} ${unit}`;
}

// With the digits that tell apart two moments `step` apart, in the unit that suits `latest`.
export function moment(ns, step, latest) {
  const [size, unit] = unitOf(latest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

export function exactly(ns) {
  const [size, unit] = unitOf(ns);
  return `${ns / size} ${unit}`;
}

export const byId = id => document.getElementById(id);

// Strings among the children become text, never markup: a G's name may hold anything.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
