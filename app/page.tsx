export default function HomePage() {
  return <h1>Ackloop</h1>;
}
