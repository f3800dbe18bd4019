import { indexer } from "envio";

// Only what a log carries, so that no event costs a request for its block or transaction.
const fields = { transaction: ["hash"] } as const;

indexer.onEvent({ contract: "PoolManager", event: "Initialize", fields }, async ({ event, context }) => {
  const { id, currency0, currency1, fee, tickSpacing, hooks } = event.params;
  context.Pool.set({ id, currency0, currency1, fee: Number(fee), tickSpacing: Number(tickSpacing), hook: hooks, block: event.block.number });
});

indexer.onEvent({ contract: "V3Factory", event: "PoolCreated", fields }, async ({ event, context }) => {
  const { pool, token0, token1, fee, tickSpacing } = event.params;
  context.Pool.set({
    id: pool,
    currency0: token0,
    currency1: token1,
    fee: Number(fee),
    tickSpacing: Number(tickSpacing),
    hook: undefined,
    block: event.block.number,
  });
});

indexer.onEvent({ contract: "PoolManager", event: "Swap", fields }, async ({ event, context }) => {
  const { id, sender, amount0, amount1, fee } = event.params;
  context.Swap.set({
    id: `${event.block.number}-${event.logIndex}`,
    block: event.block.number,
    txHash: event.transaction.hash,
    pool: id,
    sender,
    amount0,
    amount1,
    fee: Number(fee),
  });
});

indexer.onEvent({ contract: "PoolManager", event: "ModifyLiquidity", fields }, async ({ event, context }) => {
  const { id, sender, tickLower, tickUpper, liquidityDelta } = event.params;
  context.LiquidityChange.set({
    id: `${event.block.number}-${event.logIndex}`,
    block: event.block.number,
    txHash: event.transaction.hash,
    pool: id,
    sender,
    tickLower: Number(tickLower),
    tickUpper: Number(tickUpper),
    delta: liquidityDelta,
  });
});
