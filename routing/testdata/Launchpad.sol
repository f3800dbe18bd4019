// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../internal/evm/Uniswap.sol";

interface IClaims {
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
    }

    Terms private terms;

    function set(uint256 buyBps, uint256 sellBps, uint256 lpFee, uint256 quota, uint256 refuses, uint256 dumps, bool dumpsLast) external {
        terms = Terms(buyBps, sellBps, lpFee, quota, refuses, dumps, dumpsLast);
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata p, bytes calldata) external returns (bytes4, int256, uint24) {
        bool exactInput = p.amountSpecified < 0;
        require(terms.refuses != (exactInput ? (p.zeroForOne ? 1 : 3) : 2), "not this way");
        require(terms.quota == 0 || abs(p.amountSpecified) <= terms.quota, "over the quota");
        if (!terms.dumpsLast) dump(key);
        return (msg.sig, 0, uint24(0x400000 | terms.lpFee));
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata p, int256 delta, bytes calldata) external returns (bytes4, int128) {
        if (terms.dumpsLast) dump(key);
        bool in1 = p.amountSpecified < 0 == p.zeroForOne;
        uint256 fee = abs(in1 ? int256(int128(delta)) : delta >> 128) * (p.zeroForOne ? terms.buyBps : terms.sellBps) / 10_000;
        IClaims(msg.sender).mint(address(this), uint160(in1 ? key.currency1 : key.currency0), fee);
        return (msg.sig, int128(int256(fee)));
    }

    function dump(PoolKey calldata key) private {
        uint256 amount = terms.dumps;
        if (amount == 0) return;
        terms.dumps = 0;
        int256 delta = IPoolManager(msg.sender).swap(key, SwapParams(false, -int256(amount), HIGHEST_PRICE), "");
        IClaims(msg.sender).mint(address(this), uint160(key.currency0), uint256(delta >> 128));
        IPoolManager(msg.sender).sync(key.currency1);
        IClaims(key.currency1).transfer(msg.sender, amount);
        IPoolManager(msg.sender).settle();
    }

    function abs(int256 n) private pure returns (uint256) {
        return uint256(n < 0 ? -n : n);
    }
}
