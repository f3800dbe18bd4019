// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../../internal/evm/Uniswap.sol";

interface IManagerExtras {
    function exttload(bytes32 slot) external view returns (uint256);
    function updateDynamicLPFee(PoolKey calldata key, uint24 fee) external;
}

interface IFeeGrowth {
    function getFeeGrowthGlobals(bytes32 id) external view returns (uint256, uint256);
}

interface IV4Quoter {
    struct Hop {
        address currency;
        uint24 fee;
        int24 tickSpacing;
        address hooks;
        bytes hookData;
    }

    struct Request {
        address currency;
        Hop[] path;
        uint128 amount;
    }

    function quoteExactInput(Request calldata request) external returns (uint256 amountOut, uint256 gasUsed);
}

/// Swaps and swaps back, inside eth_call. Each trial is reverted before anything
/// must be paid, so it needs no funds and leaves nothing for the next.
contract Prober {
    enum Mode {
        Direct, // this contract is the swap's sender
        Reference, // run at the hook's address, whose own swaps the PoolManager does not pass to it
        Quoter
    }

    enum Status {
        Skipped, // the call had too little gas left to try
        Reverted,
        Done
    }

    struct Job {
        Mode mode;
        address manager;
        address stateView;
        address quoter;
        PoolKey key;
        bytes hookData;
    }

    struct Trial {
        bool zeroForOne;
        uint128 amount;
        uint160 limit; // zero: none
        uint64 gas; // for each swap; zero: all there is
    }

    struct Swap {
        Status status;
        uint128 paid;
        uint128 received;
        uint64 gas;
    }

    struct Result {
        Swap there;
        Swap back;
        uint160 price; // after the first swap
        uint256 growth; // of the LPs' fees in the first swap, per unit of liquidity
    }

    uint256 constant RESULT_SIZE = 10 * 32;
    uint256 constant SPARE_GAS = 300_000;
    uint24 constant DYNAMIC_FEE = 0x800000;
    uint24 constant REFERENCE_FEE = 500_000;
    bytes32 constant OPEN_DELTAS = bytes32(uint256(keccak256("NonzeroDeltaCount")) - 1);

    function run(Job calldata job, Trial[] calldata trials) external returns (Result[] memory results) {
        results = new Result[](trials.length);
        for (uint256 i; i < trials.length && gasleft() > 2 * SPARE_GAS; ++i) {
            if (job.mode == Mode.Quoter) {
                results[i] = quote(job, trials[i]);
                continue;
            }
            try IPoolManager(job.manager).unlock(abi.encode(job, trials[i])) {}
            catch (bytes memory reply) {
                if (reply.length == RESULT_SIZE) results[i] = abi.decode(reply, (Result));
            }
        }
    }

    /// Hooks ask a router who the trader is.
    function msgSender() external view returns (address) {
        return tx.origin;
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (Job memory job, Trial memory trial) = abi.decode(data, (Job, Trial));
        bytes32 id = keccak256(abi.encode(job.key));
        if (job.mode == Mode.Reference && job.key.fee == DYNAMIC_FEE) {
            IManagerExtras(job.manager).updateDynamicLPFee(job.key, REFERENCE_FEE);
        }

        Result memory result;
        uint256 growthBefore = growth(job, id, trial.zeroForOne);
        result.there = swap(job, trial);
        (result.price,,,) = IStateView(job.stateView).getSlot0(id);
        unchecked {
            result.growth = growth(job, id, trial.zeroForOne) - growthBefore;
        }
        if (job.mode == Mode.Direct && result.there.received > 0) {
            result.back = swap(job, Trial(!trial.zeroForOne, result.there.received, 0, trial.gas));
        }

        bytes memory reply = abi.encode(result);
        assembly ("memory-safe") {
            revert(add(reply, 32), mload(reply))
        }
    }

    function growth(Job memory job, bytes32 id, bool zeroForOne) private view returns (uint256) {
        (uint256 growth0, uint256 growth1) = IFeeGrowth(job.stateView).getFeeGrowthGlobals(id);
        return zeroForOne ? growth0 : growth1;
    }

    function swap(Job memory job, Trial memory trial) private returns (Swap memory s) {
        uint160 limit = trial.limit != 0 ? trial.limit : trial.zeroForOne ? LOWEST_PRICE : HIGHEST_PRICE;
        SwapParams memory params = SwapParams(trial.zeroForOne, -int256(uint256(trial.amount)), limit);
        uint256 delta;
        (s, delta) = attempt(job.manager, abi.encodeCall(IPoolManager.swap, (job.key, params, job.hookData)), trial.gas);
        if (s.status != Status.Done) return s;

        (int128 input, int128 output) = (int128(int256(delta) >> 128), int128(int256(delta)));
        if (!trial.zeroForOne) (input, output) = (output, input);
        // A hook that leaves a debt open passes a quoter and fails every real transaction.
        if (input > 0 || output < 0 || !onlyOurDeltasOpen(job)) {
            s.status = Status.Reverted;
        } else {
            (s.paid, s.received) = (uint128(uint256(-int256(input))), uint128(output));
        }
    }

    function onlyOurDeltasOpen(Job memory job) private view returns (bool) {
        IManagerExtras manager = IManagerExtras(job.manager);
        uint256 ours;
        if (manager.exttload(keccak256(abi.encode(this, job.key.currency0))) != 0) ++ours;
        if (manager.exttload(keccak256(abi.encode(this, job.key.currency1))) != 0) ++ours;
        return manager.exttload(OPEN_DELTAS) == ours;
    }

    /// The way back is a path through the same pool twice, which gets the gas of two swaps.
    function quote(Job calldata job, Trial calldata trial) private returns (Result memory result) {
        result.there = quotePath(job, trial, 1);
        if (result.there.received > 0) result.back = quotePath(job, trial, 2);
    }

    function quotePath(Job calldata job, Trial calldata trial, uint64 hops) private returns (Swap memory s) {
        PoolKey calldata key = job.key;
        (address sold, address bought) = trial.zeroForOne ? (key.currency0, key.currency1) : (key.currency1, key.currency0);
        IV4Quoter.Request memory request = IV4Quoter.Request(sold, new IV4Quoter.Hop[](hops), trial.amount);
        for (uint256 i; i < hops; ++i) {
            request.path[i] = IV4Quoter.Hop(i == 0 ? bought : sold, key.fee, key.tickSpacing, key.hooks, job.hookData);
        }
        uint256 amountOut;
        (s, amountOut) = attempt(job.quoter, abi.encodeCall(IV4Quoter.quoteExactInput, (request)), trial.gas * hops);
        if (s.status == Status.Done) (s.paid, s.received) = (trial.amount, uint128(amountOut));
    }

    /// Copies one word of the answer, so that a huge revert costs nothing here.
    function attempt(address to, bytes memory input, uint256 limit) private returns (Swap memory s, uint256 word) {
        uint256 start = gasleft();
        if (start - start / 64 < limit + SPARE_GAS) return (s, 0);
        if (limit == 0) limit = start - SPARE_GAS / 2;
        bool ok;
        assembly ("memory-safe") {
            ok := call(limit, to, 0, add(input, 32), mload(input), 0, 32)
            word := mload(0)
        }
        s.status = ok ? Status.Done : Status.Reverted;
        s.gas = uint64(start - gasleft());
    }
}
