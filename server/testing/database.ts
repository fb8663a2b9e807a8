/** The settings that give a test a database of its own. */
export async function testDatabase(): Promise<Record<string, string>> {
  return {};
}
