// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// Runs a lens on an endpoint without state overrides. It is sent as creation code,
/// deploys the lens so that pools can call it back, and calls it.
///
/// The answer is one byte, 1 if the lens returned and 0 if it reverted, and then its data.
/// That byte also keeps the answer from starting with 0xEF, which no new code may.
contract Deployless {
    uint256 constant MAX_CODE_SIZE = 24_576;
    uint256 constant GAS_PER_CODE_BYTE = 200;

    constructor(bytes memory code, bytes memory input) payable {
        // PUSH2 size, DUP1, PUSH1 10, PUSH0, CODECOPY, PUSH0, RETURN: creation code that returns what follows it.
        bytes memory creation = abi.encodePacked(hex"61", uint16(code.length), hex"80600a5f395ff3", code);
        assembly {
            let lens := create(0, add(creation, 32), mload(creation))
            if iszero(lens) { revert(0, 0) }
            mstore8(0, call(gas(), lens, callvalue(), add(input, 32), mload(input), 0, 0))
            returndatacopy(1, 0, returndatasize())

            // What a constructor returns is code, limited in size and paid for by the byte. A revert
            // is neither, but some providers drop its data, so it is only the second choice.
            let size := add(returndatasize(), 1)
            if or(gt(size, MAX_CODE_SIZE), lt(gas(), add(mul(size, GAS_PER_CODE_BYTE), 1000))) { revert(0, size) }
            return(0, size)
        }
    }
}
