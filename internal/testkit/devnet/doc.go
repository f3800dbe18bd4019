// Package devnet runs a local chain with Uniswap's published contracts at their mainnet addresses,
// for tests, benchmarks and the demo. It needs Node.js, and installs its npm packages on first use.
//
// Tests get a chain from package devnettest. docs/development.md says what is real here and what stands in.
package devnet
