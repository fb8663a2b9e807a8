/** Whether a normalised absolute path is one of `roots` or lies below one, on any platform. */
export const isUnder = (path: string, roots: readonly string[]): boolean =>
  roots.some((root) => path.startsWith(root) && (/[\\/]$/.test(root) || /^([\\/]|$)/.test(path.slice(root.length))));
