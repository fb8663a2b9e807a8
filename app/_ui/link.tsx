import NextLink from 'next/link';
import type { ComponentProps } from 'react';

/** Fetches nothing ahead unless it is told to: the navigation does that for every page, once. */
export const Link = (props: ComponentProps<typeof NextLink>) => <NextLink prefetch={false} {...props} />;
