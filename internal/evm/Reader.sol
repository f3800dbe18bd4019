// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {blockNumber} from "./Uniswap.sol";

/// Makes many static calls to contracts that nobody vouches for. Each gets its own gas and no
/// more of its reply is copied than was asked for. Rather than let one call starve the next,
/// the reader stops when gas or room runs short, and the caller asks again for the rest.
///
/// Input:  room(4), then for each read: to(20) gas(4) maxReply(2) length(2) data
/// Output: block(8), then for each read: ok(1) codehash(32) codeSize(4) length(2) data
contract Reader {
    uint256 constant READ_HEAD = 28;
    uint256 constant REPLY_HEAD = 39;
    /// Covers the reader's own work on one read, the growth of memory included.
    uint256 constant SPARE_GAS = 100_000;

    fallback() external {
        uint256 height = blockNumber();
        assembly {
            let start := mload(0x40)
            let end := add(start, shr(224, calldataload(0)))
            mstore(start, shl(192, height))
            let out := add(start, 8)

            for { let at := 4 } lt(at, calldatasize()) {} {
                let head := calldataload(at)
                let to := shr(96, head)
                let gasCap := and(shr(64, head), 0xffffffff)
                let size := and(shr(48, head), 0xffff)
                let length := and(shr(32, head), 0xffff)
                let data := add(out, REPLY_HEAD)
                // A call passes on at most 63/64 of the gas that is left.
                if or(gt(add(data, size), end), lt(gas(), add(div(mul(gasCap, 64), 63), SPARE_GAS))) { break }

                mstore(out, 0)
                mstore(add(out, 32), 0)
                switch and(gt(extcodesize(to), 0), gt(length, 0))
                case 0 { size := 0 }
                default {
                    calldatacopy(data, add(at, READ_HEAD), length)
                    mstore8(out, staticcall(gasCap, to, data, length, 0, 0))
                    if lt(returndatasize(), size) { size := returndatasize() }
                }
                if extcodesize(to) { mstore(add(out, 1), extcodehash(to)) }
                mstore(add(out, 33), or(shl(224, extcodesize(to)), shl(208, size)))
                returndatacopy(data, 0, size)

                out := add(data, size)
                at := add(add(at, READ_HEAD), length)
            }
            return(start, sub(out, start))
        }
    }
}

/// Stands in for an account's code, so that the reader can make a static call from its address.
///
/// Input: to(20) data
contract Forwarder {
    address constant READER = address(uint160(uint104(bytes13("hookline lens"))));

    fallback(bytes calldata input) external returns (bytes memory) {
        require(msg.sender == READER);
        (bool ok, bytes memory reply) = address(bytes20(input)).staticcall(input[20:]);
        require(ok);
        return reply;
    }
}
