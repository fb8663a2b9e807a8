import type { NextConfig } from 'next';

export default {
  output: 'export',
  // `npm run typecheck` checks types; users' builds should not wait for it.
  typescript: { ignoreBuildErrors: true },
  // Without this, an install inside another project takes that project's folder for its root.
  turbopack: { root: process.cwd() },
  // The address that `npm run dev` prints. Next allows only "localhost" by itself.
  allowedDevOrigins: ['127.0.0.1'],
  devIndicators: false,
  agentRules: false,
} satisfies NextConfig;
