// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {BaseHook} from "@openzeppelin/uniswap-hooks/src/base/BaseHook.sol";
import {BaseDynamicFee} from "@openzeppelin/uniswap-hooks/src/fee/BaseDynamicFee.sol";
import {BaseHookFee} from "@openzeppelin/uniswap-hooks/src/fee/BaseHookFee.sol";
import {BaseOverrideFee} from "@openzeppelin/uniswap-hooks/src/fee/BaseOverrideFee.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

contract ZeppelinHookFee is BaseHookFee {
    uint24 private immutable bps;
    address private immutable treasury = msg.sender;

    constructor(IPoolManager manager, uint24 bps_) BaseHook(manager) {
        bps = bps_;
    }

    function handleHookFees(Currency[] memory currencies) public override {
        for (uint256 i; i < currencies.length; i++) {
            uint256 id = currencies[i].toId();
            poolManager.transfer(treasury, id, poolManager.balanceOf(address(this), id));
        }
    }

    function _getHookFee(address, PoolKey calldata, SwapParams calldata, BalanceDelta, bytes calldata)
        internal
        view
        override
        returns (uint24)
    {
        return bps * 100;
    }
}

contract ZeppelinOverrideFee is BaseOverrideFee {
    uint24 private immutable lpFee;

    constructor(IPoolManager manager, uint24 fee) BaseHook(manager) {
        lpFee = fee;
    }

    function _getFee(address, PoolKey calldata, SwapParams calldata, bytes calldata)
        internal
        view
        override
        returns (uint24)
    {
        return lpFee;
    }
}

contract ZeppelinDynamicFee is BaseDynamicFee {
    uint24 private immutable lpFee;

    constructor(IPoolManager manager, uint24 fee) BaseHook(manager) {
        lpFee = fee;
    }

    function _getFee(PoolKey calldata) internal view override returns (uint24) {
        return lpFee;
    }
}
