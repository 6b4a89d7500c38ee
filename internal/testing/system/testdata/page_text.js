// Gives all that a person reads or hears on the page, but for what is the same in every language.
(() => {
  const page = document.documentElement.cloneNode(true);
  page.querySelectorAll("code, [translate=no]").forEach((element) => element.remove());
  page.querySelectorAll("*").forEach((element) => {
    const attributes = ["aria-label", "placeholder", "title", "alt"].map((name) => element.getAttribute(name));
    element.after(` ${attributes.join(" ")} `);
    element.before(" ");
  });
  return page.textContent;
})()
