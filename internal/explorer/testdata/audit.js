// Lists what is wrong with the page as the browser has laid it out.
(() => {
  const faults = new Set();
  const name = (element) => `<${element.localName} class="${element.getAttribute("class") ?? ""}"> ${element.textContent.trim().slice(0, 40)}`;
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);

  // As WCAG 2 defines it.
  const luminance = (colour) => {
    const [r, g, b] = channels(colour).map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? background(element.parentElement) : colour;
  };

  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.add("the page scrolls sideways");
  if (luminance(background(document.body)) < 0.1 !== matchMedia("(prefers-color-scheme: dark)").matches) faults.add("the page ignores the colour scheme");
  if (document.querySelector("script, [onerror], [href^='javascript:'], main img")) faults.add("a name became markup");
  if (document.querySelectorAll("h1").length !== 1) faults.add("the page needs one heading");

  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility() || element.closest("svg *, .hidden, .skip")) continue;
    // A card clips what overflows it, so that would not show as scrolling.
    const edge = element.closest(".card, .figures")?.getBoundingClientRect().right ?? width;
    if (element.getBoundingClientRect().right > edge + 0.5) faults.add(`cut off: ${name(element)}`);
    if (element.matches("input, select") && !element.labels?.length && !element.ariaLabel) faults.add(`no label: ${name(element)}`);

    if ([...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) {
      const [dark, light] = [getComputedStyle(element).color, background(element)].map(luminance).sort((a, b) => a - b);
      if ((light + 0.05) / (dark + 0.05) < 4.5) faults.add(`low contrast: ${name(element)}`);
    }
  }
  return [...faults].slice(0, 5);
})();
