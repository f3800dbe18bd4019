// SPDX-License-Identifier: MIT
pragma solidity ^0.8.26;

/// Runs another token's code but, like USDT, will not replace one allowance with another.
contract StrictApprovals {
    address private immutable token;

    constructor(address code) {
        token = code;
    }

    fallback(bytes calldata input) external returns (bytes memory) {
        if (msg.sig == bytes4(keccak256("approve(address,uint256)"))) {
            (address spender, uint256 amount) = abi.decode(input[4:], (address, uint256));
            bytes memory old = run(abi.encodeWithSignature("allowance(address,address)", msg.sender, spender));
            require(amount == 0 || abi.decode(old, (uint256)) == 0, "clear the allowance first");
        }
        return run(input);
    }

    function run(bytes memory input) private returns (bytes memory) {
        (bool ok, bytes memory output) = token.delegatecall(input);
        require(ok);
        return output;
    }
}
