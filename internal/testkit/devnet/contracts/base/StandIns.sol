// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";

contract ArbSys {
    function arbBlockNumber() external view returns (uint256) {
        return block.number;
    }
}

/// The PositionManager's look-up of a pool key by the first 25 bytes of its id.
contract PoolKeys {
    mapping(bytes25 => PoolKey) public poolKeys;

    function list(PoolKey calldata key) external {
        poolKeys[bytes25(keccak256(abi.encode(key)))] = key;
    }
}
