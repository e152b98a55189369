/** The compiled input/assembly/scan.ts in base64. The build makes it a module, so that a bundler takes it along. */
declare module '#scanner' {
  const base64: string;
  export default base64;
}
