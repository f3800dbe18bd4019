// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../internal/evm/Uniswap.sol";

struct Position {
    int24 lower;
    int24 upper;
    int256 liquidity;
    bytes32 salt;
}

interface IClaims {
    function updateDynamicLPFee(PoolKey calldata key, uint24 fee) external;
    function modifyLiquidity(PoolKey calldata key, Position calldata position, bytes calldata) external returns (int256, int256);
    function mint(address to, uint256 id, uint256 amount) external;
    function transfer(address to, uint256 amount) external;
}

/// A launchpad's hook, whose terms a test sets. A buy sells currency0.
contract LaunchpadHook {
    struct Terms {
        uint256 buyBps;
        uint256 sellBps;
        uint256 lpFee; // of a dynamic pool
        uint256 quota; // the largest amount that a swap may name
        uint256 refuses; // 1: exact-input buys; 2: exact outputs
        uint256 dumps; // currency1 that it sells into the pool on the next swap
        bool dumpsLast; // after the trader's swap, not before it
        bool dumpsAlways; // on every swap
    }

    Terms private terms;
    int256 private justInTime;
    bool private storesFee;
    bool private oncePerBlock;
    uint256 private lastBlock;
    Position private position;
    int256 private provided;

    function set(uint256 buyBps, uint256 sellBps, uint256 lpFee, uint256 quota, uint256 refuses, uint256 dumps, bool dumpsLast, bool dumpsAlways)
        external
    {
        terms = Terms(buyBps, sellBps, lpFee, quota, refuses, dumps, dumpsLast, dumpsAlways);
    }

    /// Makes each buy meet this much more liquidity in the next 1% of price.
    function setJustInTime(int256 liquidity) external {
        justInTime = liquidity;
    }

    /// With storesFee the pool stores the LP fee, which a dump raises by half, as one that follows volatility.
    function setManner(bool storesFee_, bool oncePerBlock_) external {
        (storesFee, oncePerBlock) = (storesFee_, oncePerBlock_);
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata p, bytes calldata) external returns (bytes4, int256, uint24) {
        bool exactInput = p.amountSpecified < 0;
        require(terms.refuses != (exactInput ? (p.zeroForOne ? 1 : 3) : 2), "not this way");
        require(terms.quota == 0 || abs(p.amountSpecified) <= terms.quota, "over the quota");
        require(!oncePerBlock || lastBlock != block.number, "one swap a block");
        lastBlock = block.number;
        if (storesFee) IClaims(msg.sender).updateDynamicLPFee(key, uint24(terms.dumps == 0 ? terms.lpFee : terms.lpFee * 3 / 2));
        if (!terms.dumpsLast) dump(key);
        if (justInTime != 0 && p.zeroForOne) provide(key);
        return (msg.sig, 0, storesFee ? 0 : uint24(0x400000 | terms.lpFee));
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata p, int256 delta, bytes calldata) external returns (bytes4, int128) {
        if (justInTime != 0 && p.zeroForOne) withdraw(key);
        if (terms.dumpsLast) dump(key);
        bool in1 = p.amountSpecified < 0 == p.zeroForOne;
        uint256 fee = abs(in1 ? int256(int128(delta)) : delta >> 128) * (p.zeroForOne ? terms.buyBps : terms.sellBps) / 10_000;
        IClaims(msg.sender).mint(address(this), uint160(in1 ? key.currency1 : key.currency0), fee);
        return (msg.sig, int128(int256(fee)));
    }

    function dump(PoolKey calldata key) private {
        uint256 amount = terms.dumps;
        if (amount == 0) return;
        if (!terms.dumpsAlways) terms.dumps = 0;
        int256 delta = IPoolManager(msg.sender).swap(key, SwapParams(false, -int256(amount), HIGHEST_PRICE), "");
        settle(key, uint256(delta >> 128), amount);
    }

    function provide(PoolKey calldata key) private {
        bytes32 slot0 = IPoolManager(msg.sender).extsload(keccak256(abi.encode(keccak256(abi.encode(key)), 6)));
        int24 tick = int24(uint24(uint256(slot0) >> 160));
        position = Position(tick - 100, tick + 1, justInTime, 0);
        (provided,) = IClaims(msg.sender).modifyLiquidity(key, position, "");
    }

    function withdraw(PoolKey calldata key) private {
        position.liquidity = -justInTime;
        (int256 back,) = IClaims(msg.sender).modifyLiquidity(key, position, "");
        settle(key, uint256((back >> 128) + (provided >> 128)), abs(int256(int128(back)) + int128(provided)));
    }

    function settle(PoolKey calldata key, uint256 gained, uint256 amount) private {
        IClaims(msg.sender).mint(address(this), uint160(key.currency0), gained);
        IPoolManager(msg.sender).sync(key.currency1);
        IClaims(key.currency1).transfer(msg.sender, amount);
        IPoolManager(msg.sender).settle();
    }

    function abs(int256 n) private pure returns (uint256) {
        return uint256(n < 0 ? -n : n);
    }
}
