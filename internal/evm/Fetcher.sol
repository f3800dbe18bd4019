// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {blockNumber} from "./Uniswap.sol";

/// Reads raw state for the local EVM. It stops when gas or room runs short, and the caller
/// asks again for the rest.
///
/// Input:  room(4), then for each item: kind(1) address(20) word(32)
/// Output: block(8), then for each item a word(32), or for an account:
///         codehash(32) balance(32) length(4) code
contract Fetcher {
    /// An account, without its code.
    uint256 constant ACCOUNT = 0;
    /// An account, with its code unless that hashes to the word or is already in the output.
    uint256 constant ACCOUNT_AND_CODE = 1;
    /// The slot that the word names. A state override must have put SlotReader at the address.
    uint256 constant SLOT = 2;
    uint256 constant BLOCK_HASH = 3;
    uint256 constant ARB_BLOCK_HASH = 4;

    uint256 constant ITEM = 53;
    uint256 constant ACCOUNT_HEAD = 68;
    /// Covers copying the largest code to the end of the largest output.
    uint256 constant SPARE_GAS = 600_000;

    fallback() external {
        uint256 height = blockNumber();
        assembly {
            function ask(to, input, size) -> word {
                if iszero(staticcall(gas(), to, input, size, 0, 32)) { revert(0, 0) }
                if iszero(eq(returndatasize(), 32)) { revert(0, 0) }
                word := mload(0)
            }

            let start := mload(0x40)
            let end := add(start, shr(224, calldataload(0)))
            mstore(start, shl(192, height))
            let out := add(start, 8)

            for { let at := 4 } and(lt(at, calldatasize()), gt(gas(), SPARE_GAS)) { at := add(at, ITEM) } {
                let kind := byte(0, calldataload(at))
                let account := shr(96, calldataload(add(at, 1)))
                let word := calldataload(add(at, 21))
                if gt(add(out, ACCOUNT_HEAD), end) { break }

                if or(eq(kind, ACCOUNT), eq(kind, ACCOUNT_AND_CODE)) {
                    let hash := extcodehash(account)
                    let size := extcodesize(account)
                    if or(eq(kind, ACCOUNT), or(eq(hash, word), tload(hash))) { size := 0 }
                    if gt(add(add(out, ACCOUNT_HEAD), size), end) { break }
                    tstore(hash, 1)
                    mstore(out, hash)
                    mstore(add(out, 32), balance(account))
                    mstore(add(out, 64), shl(224, size))
                    extcodecopy(account, add(out, ACCOUNT_HEAD), 0, size)
                    out := add(add(out, ACCOUNT_HEAD), size)
                    continue
                }

                mstore(0, 0x2b407a82) // arbBlockHash(uint256)
                mstore(32, word)
                if eq(kind, SLOT) { mstore(out, ask(account, 32, 32)) }
                if eq(kind, BLOCK_HASH) { mstore(out, blockhash(word)) }
                if eq(kind, ARB_BLOCK_HASH) { mstore(out, ask(0x64, 28, 36)) }
                out := add(out, 32)
            }
            return(start, sub(out, start))
        }
    }
}

/// Stands in for an account's code, so that its storage can be read from outside.
contract SlotReader {
    fallback() external payable {
        assembly {
            mstore(0, sload(calldataload(0)))
            return(0, 32)
        }
    }
}
