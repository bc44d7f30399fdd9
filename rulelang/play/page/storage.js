// What the browser remembers. It may refuse, as in some private windows, or be full.

export class Storage {
  /** Sites on one host share a store, so each has a `scope`. */
  constructor(scope) {
    this.prefix = `rulelang ${scope} `;
  }

  get(key) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key));
    } catch {
      return null;
    }
  }

  /** Null removes it. Gives whether it was stored. */
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  keys() {
    try {
      const ours = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      return ours.map((key) => key.slice(this.prefix.length));
    } catch {
      return [];
    }
  }

  /** Calls back with each key that another tab changes, or with null if it clears them all. */
  watch(onChange) {
    addEventListener("storage", ({ key }) => {
      if (key === null) onChange(null);
      else if (key.startsWith(this.prefix)) onChange(key.slice(this.prefix.length));
    });
  }
}
