// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// Answers each function with the bytes that it was taught, and burns all gas on any other.
contract Parrot {
    mapping(bytes4 => bytes) private answers;

    function teach(string calldata signature, bytes calldata answer) external {
        answers[bytes4(keccak256(bytes(signature)))] = answer;
    }

    fallback(bytes calldata) external returns (bytes memory answer) {
        answer = answers[msg.sig];
        assembly {
            if iszero(mload(answer)) { invalid() }
        }
    }
}
