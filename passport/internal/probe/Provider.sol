// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {PoolKey} from "../../../internal/evm/Uniswap.sol";

interface IManager {
    struct Change {
        int24 lower;
        int24 upper;
        int256 liquidity;
        bytes32 salt;
    }

    function unlock(bytes calldata data) external returns (bytes memory);
    function modifyLiquidity(PoolKey memory key, Change memory change, bytes calldata) external returns (int256, int256);
    function sync(address currency) external;
    function settle() external payable returns (uint256);
    function take(address currency, address to, uint256 amount) external;
}

/// Deposits into a pool and withdraws, with its own funds. It runs only in our own EVM.
contract Provider {
    /// A currency did not move as it should, which is not the hook's doing.
    error TokenFailed();

    receive() external payable {}

    function modify(IManager manager, PoolKey calldata key, IManager.Change calldata change)
        external
        returns (int128 amount0, int128 amount1)
    {
        return abi.decode(manager.unlock(abi.encode(key, change)), (int128, int128));
    }

    /// Hooks ask a position manager who the provider is.
    function msgSender() external view returns (address) {
        return tx.origin;
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (PoolKey memory key, IManager.Change memory change) = abi.decode(data, (PoolKey, IManager.Change));
        (int256 delta,) = IManager(msg.sender).modifyLiquidity(key, change, "");
        settle(key.currency0, int128(delta >> 128));
        settle(key.currency1, int128(delta));
        return abi.encode(int128(delta >> 128), int128(delta));
    }

    function settle(address currency, int128 delta) private {
        IManager manager = IManager(msg.sender);
        if (delta > 0) {
            try manager.take(currency, address(this), uint128(delta)) {}
            catch {
                revert TokenFailed();
            }
        } else if (delta < 0) {
            uint256 owed = uint128(-delta);
            manager.sync(currency);
            if (currency != address(0)) {
                (bool sent,) = currency.call(abi.encodeWithSignature("transfer(address,uint256)", manager, owed));
                if (!sent) revert TokenFailed();
            }
            if (manager.settle{value: currency == address(0) ? owed : 0}() != owed) revert TokenFailed();
        }
    }
}
