// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../internal/evm/Uniswap.sol";

/// Trades one for one from its own wallet, taking the input out of the PoolManager.
contract WalletHook {
    function beforeSwap(address, PoolKey calldata key, SwapParams calldata p, bytes calldata) external returns (bytes4, int256, uint24) {
        (address sold, address bought) = p.zeroForOne ? (key.currency0, key.currency1) : (key.currency1, key.currency0);
        require(p.amountSpecified < 0);
        int256 amount = -p.amountSpecified;
        IPoolManager(msg.sender).take(sold, address(this), uint256(amount));
        IPoolManager(msg.sender).sync(bought);
        (bool ok,) = bought.call(abi.encodeWithSignature("transfer(address,uint256)", msg.sender, amount));
        require(ok);
        IPoolManager(msg.sender).settle();
        return (msg.sig, amount << 128 | int256(uint256(uint128(int128(-amount)))), 0);
    }
}

/// Is free for round amounts, such as samples of a round trade, and charges 20% for others.
contract RoundHook {
    function beforeSwap(address, PoolKey calldata, SwapParams calldata p, bytes calldata) external pure returns (bytes4, int256, uint24) {
        return (msg.sig, 0, 0x400000 | (p.amountSpecified % 2 ** 24 == 0 ? 0 : 200_000));
    }
}

/// Charges 1% more for each swap that it has seen in this transaction, in any of its pools.
contract CountingHook {
    function beforeSwap(address, PoolKey calldata, SwapParams calldata, bytes calldata) external returns (bytes4, int256, uint24) {
        uint24 seen;
        assembly {
            seen := tload(0)
            tstore(0, add(seen, 1))
        }
        return (msg.sig, 0, 0x400000 | seen * 10_000);
    }
}
