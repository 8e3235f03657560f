// Not a module, so that it runs before the first paint and the page never flashes.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  const otherTheme = () => (root.dataset.theme === "dark" ? "light" : "dark");

  const apply = () => {
    root.dataset.theme = localStorage.getItem("tickcone-theme") ?? systemTheme();
    const toggle = document.getElementById("theme");
    if (toggle) toggle.textContent = otherTheme() === "dark" ? "Dark theme" : "Light theme";
    dispatchEvent(new Event("themechange"));
  };

  const toggle = () => {
    // Going back to the system's theme means following the system again.
    if (otherTheme() === systemTheme()) localStorage.removeItem("tickcone-theme");
    else localStorage.setItem("tickcone-theme", otherTheme());
    apply();
  };

  apply();
  system.addEventListener("change", apply);
  addEventListener("DOMContentLoaded", () => {
    document.getElementById("theme").addEventListener("click", toggle);
    apply();
  });
}
