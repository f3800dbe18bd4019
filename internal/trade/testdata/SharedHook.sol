// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../evm/Uniswap.sol";

/// One hook for many pools, each on its own terms. A rigged pool takes 9% in one block of
/// twenty, one with a tick spacing of 20 has a quota on purchases, and any other charges 0.3%.
contract SharedHook {
    mapping(bytes32 => bool) private rigged;

    function rig(bytes32 id) external {
        rigged[id] = true;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata p, bytes calldata) external view returns (bytes4, int256, uint24) {
        if (key.tickSpacing == 20 && p.zeroForOne) require(p.amountSpecified < 0 && -p.amountSpecified <= 0.1 ether, "over the quota");
        if (!rigged[keccak256(abi.encode(key))]) return (msg.sig, 0, 0x400000 | 3000);
        return (msg.sig, 0, 0x400000 | (block.number % 20 == 7 ? 90_000 : 0));
    }
}
