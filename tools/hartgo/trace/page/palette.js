// Colours. Those of the Gs are light in both themes, and carry dark text.

const G_COLOURS = ["#7fb8f0", "#f5a86e", "#7fd0a4", "#d3a6f0", "#f59ab0", "#6fd3dc", "#c3d36b",
                   "#a9aef5", "#d9b99b", "#f0a3dd", "#a3c4bc"];
const NAMES = ["card", "stripe", "rule", "text", "quiet", "accent", "wake", "steal", "runnable",
               "waiting", "searching", "length", "warning", "halt"];

export const colours = { ink: "#14181f" };

export const colourOfG = g => G_COLOURS[g % G_COLOURS.length];

export function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  const style = getComputedStyle(document.documentElement);
  for (const name of NAMES)
    colours[name] = style.getPropertyValue(`--${name}`);
}
