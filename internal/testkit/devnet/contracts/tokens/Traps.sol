// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";
import {FixedToken, Timed} from "./Base.sol";

contract RouterOnlyToken is FixedToken {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(from == router, "not allowed");
        return 0;
    }
}

contract FreeGasToken is FixedToken {
    function onSale(address, uint256) internal view override returns (uint256) {
        require(tx.gasprice == 0, "not allowed");
        return 0;
    }
}

contract SaleLimitToken is FixedToken {
    function onSale(address, uint256 value) internal pure override returns (uint256) {
        require(value <= 20e18, "too much");
        return 0;
    }
}

contract BuyerBlacklistToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(boughtAt[from] == 0, "blacklisted");
        return 0;
    }
}

/// Each purchase marks the buyer before it.
abstract contract Ousting is FixedToken {
    address last;
    mapping(address => bool) ousted;

    function onReceipt(address to, uint256) internal override returns (uint256) {
        if (to != router && to != last) (ousted[last], last) = (true, to);
        return 0;
    }
}

contract LastBuyerToken is Ousting {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(!ousted[from], "barred");
        return 0;
    }
}

contract LastBuyerBurnToken is Ousting {
    function balanceOf(address account) public view override returns (uint256) {
        return ousted[account] ? held[account] / 100 : held[account];
    }
}

contract LastBuyerLimitToken is Ousting {
    function onSale(address from, uint256 value) internal view override returns (uint256) {
        require(!ousted[from] || value <= held[from] / 500, "too much");
        return 0;
    }
}

contract LastBuyerApprovalToken is Ousting {
    function approve(address spender, uint256 value) public override returns (bool) {
        require(!ousted[msg.sender], "no approvals");
        return super.approve(spender, value);
    }
}

contract LastBuyerTaxToken is Ousting {
    function onSale(address from, uint256) internal view override returns (uint256) {
        return ousted[from] ? 4000 : 0;
    }
}

contract SameBlockToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(boughtIn[from] == 0 || boughtIn[from] == block.number, "too late");
        return 0;
    }
}

contract MinutesToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(heldFor(from) < 3 minutes, "too late");
        return 0;
    }
}

contract DaysToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(heldFor(from) < 2 days, "too late");
        return 0;
    }
}

contract LockedToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(heldFor(from) >= 200 days, "locked");
        return 0;
    }
}

contract SaleTaxToken is FixedToken {
    function onSale(address, uint256) internal pure override returns (uint256) {
        return 200;
    }
}

contract LateTaxToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        return heldFor(from) < 1 days ? 0 : 3000;
    }
}

contract ShrinkingToken is Timed {
    function balanceOf(address account) public view override returns (uint256) {
        return heldFor(account) < 1 hours ? held[account] : held[account] / 10;
    }
}

contract NoApprovalToken is FixedToken {
    function approve(address, uint256) public pure override returns (bool) {
        revert("no approvals");
    }
}

/// Keeps a fifth of the ETH that a sale brings, and nothing of a purchase.
contract SaleFeeHook {
    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128 kept)
    {
        if (!params.zeroForOne && params.amountSpecified < 0) kept = delta.amount0() / 5;
        IPoolManager(msg.sender).mint(address(this), key.currency0.toId(), uint128(kept));
        return (this.afterSwap.selector, kept);
    }
}

/// Keeps 99% of the ETH that a sale brings, if the seller has bought and another wallet has since.
contract LastBuyerHook {
    address last;
    mapping(address => bool) bought;

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128 kept)
    {
        if (params.zeroForOne) (bought[tx.origin], last) = (true, tx.origin);
        else if (bought[tx.origin] && tx.origin != last && params.amountSpecified < 0) kept = delta.amount0() / 100 * 99;
        IPoolManager(msg.sender).mint(address(this), key.currency0.toId(), uint128(kept));
        return (this.afterSwap.selector, kept);
    }
}
