export const loopHref = (id: string, iteration?: number | null) =>
  `/loop?id=${encodeURIComponent(id)}${iteration ? `&iteration=${iteration}` : ''}`;

export const requestHref = (id: string) => `/request?id=${encodeURIComponent(id)}`;
