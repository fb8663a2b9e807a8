import type { ReactNode } from 'react';
import { Providers } from './_shell/providers.tsx';
import './globals.css';

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    // The theme's class is set before React starts.
    <html lang="en" suppressHydrationWarning>
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
