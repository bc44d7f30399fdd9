"""The browser workbench: one page, served from this computer or exported as a static site."""
