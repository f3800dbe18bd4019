// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../../internal/evm/Uniswap.sol";

/// Stands in for a wallet inside eth_call, by a code override at its address.
contract Wallet {
    receive() external payable {}

    /// Makes a call and returns the wallet's balances of two tokens before and after it.
    function watch(address to, uint256 value, bytes calldata data, address sold, address bought)
        external
        returns (uint256[4] memory balances)
    {
        (balances[0], balances[1]) = (_balance(sold), _balance(bought));
        (bool ok, bytes memory reply) = to.call{value: value}(data);
        if (!ok) {
            assembly ("memory-safe") {
                revert(add(reply, 32), mload(reply))
            }
        }
        (balances[2], balances[3]) = (_balance(sold), _balance(bought));
    }

    /// Hands over the wallet's whole balance of a token.
    function lend(address token, address to) external {
        (bool ok,) = token.call(abi.encodeWithSignature("transfer(address,uint256)", to, _balance(token)));
        require(ok);
    }

    function _balance(address token) private view returns (uint256) {
        return token == address(0) ? address(this).balance : IERC20(token).balanceOf(address(this));
    }
}
