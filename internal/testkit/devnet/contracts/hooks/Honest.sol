// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {FullMath} from "@uniswap/v4-core/src/libraries/FullMath.sol";
import {StateLibrary} from "@uniswap/v4-core/src/libraries/StateLibrary.sol";
import {toBeforeSwapDelta} from "@uniswap/v4-core/src/types/BeforeSwapDelta.sol";
import "./Bases.sol";

contract PlainHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool, bytes calldata) internal pure override returns (uint24) {
        return 0;
    }
}

contract FeeHook is Taker {
    uint256 public immutable feeBps;

    constructor(IPoolManager manager, uint256 bps) Hook(manager) {
        feeBps = bps;
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return feeBps;
    }
}

/// Deployed twice, as a launchpad would: the copies differ only in immutables.
contract TwinHook is FeeHook {
    address public immutable creator;

    constructor(IPoolManager manager, uint256 bps, address creator_) FeeHook(manager, bps) {
        creator = creator_;
    }
}

/// An implementation for an EIP-1822 proxy.
contract ProxiableFeeHook is FeeHook {
    address public immutable owner = msg.sender;

    constructor(IPoolManager manager, uint256 bps) FeeHook(manager, bps) {}

    function proxiableUUID() public pure returns (bytes32) {
        return keccak256("PROXIABLE");
    }

    function updateCodeAddress(address next) external {
        require(msg.sender == owner, "not the owner");
        bytes32 slot = proxiableUUID();
        assembly {
            sstore(slot, next)
        }
    }
}

/// Keeps a share of the specified amount: the input, for an exact input.
contract InputFeeHook is Hook {
    uint256 public immutable feeBps;

    constructor(IPoolManager manager, uint256 bps) Hook(manager) {
        feeBps = bps;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata)
        external
        onlyManager
        returns (bytes4, BeforeSwapDelta, uint24)
    {
        (Currency currency,) = sides(key, params);
        int128 fee = keep(currency, abs(params.amountSpecified), feeBps);
        return (IHooks.beforeSwap.selector, toBeforeSwapDelta(fee, 0), 0);
    }
}

/// Sets the LP fee on each swap, so the pool's stored fee stays 0.
contract DynamicFeeHook is Gate {
    uint24 public immutable lpFee;

    constructor(IPoolManager manager, uint24 fee) Hook(manager) {
        lpFee = fee;
    }

    function admit(PoolKey calldata, bool, bytes calldata) internal view override returns (uint24) {
        return lpFee | OVERRIDE_FEE;
    }
}

/// The LP fee falls from 50% to 0.3% over a pool's first five minutes.
contract LaunchFeeHook is Gate {
    uint256 private constant PERIOD = 5 minutes;
    mapping(bytes32 => uint256) public launchedAt;

    constructor(IPoolManager manager) Hook(manager) {}

    function afterInitialize(address, PoolKey calldata key, uint160, int24) external onlyManager returns (bytes4) {
        launchedAt[keccak256(abi.encode(key))] = block.timestamp;
        return IHooks.afterInitialize.selector;
    }

    function admit(PoolKey calldata key, bool, bytes calldata) internal view override returns (uint24) {
        uint256 age = block.timestamp - launchedAt[keccak256(abi.encode(key))];
        uint256 left = age < PERIOD ? PERIOD - age : 0;
        return uint24(3000 + 497_000 * left / PERIOD) | OVERRIDE_FEE;
    }
}

contract OwnerFeeHook is Taker, Owned {
    uint256 public feeBps;

    constructor(IPoolManager manager, uint256 bps, address owner_) Hook(manager) Owned(owner_) {
        feeBps = bps;
    }

    function setFee(uint256 bps) external onlyOwner {
        feeBps = bps;
    }

    function takeBps(address, uint256) internal view override returns (uint256) {
        return feeBps;
    }
}

/// Closed both ways until its owner opens it, like a pool that keeps stock market hours.
contract MarketHoursHook is Gate, Owned {
    bool public open;

    constructor(IPoolManager manager) Hook(manager) Owned(msg.sender) {}

    function setOpen(bool value) external onlyOwner {
        open = value;
    }

    function admit(PoolKey calldata, bool, bytes calldata) internal view override returns (uint24) {
        require(open, "the market is closed");
        return 0;
    }
}

contract HookDataHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool, bytes calldata hookData) internal pure override returns (uint24) {
        require(abi.decode(hookData, (address)) != address(0), "name a referrer");
        return 0;
    }
}

/// Its push data holds the bytes of JUMPDEST, DELEGATECALL, SELFDESTRUCT and CALLCODE.
contract DecoyHook is PlainHook {
    bytes32 public constant TAG = 0x5bf45bff5bf25bf45bff5bf25bf45bff5bf25bf45bff5bf25bf45bff5bf25bf4;

    constructor(IPoolManager manager) PlainHook(manager) {}
}

/// Fills every swap from its own reserves at the pool's opening price less a spread.
/// The pool needs no liquidity, and its Swap logs show 0 and 0.
contract FixedPriceHook is Hook {
    uint256 public immutable spreadBps;

    constructor(IPoolManager manager, uint256 bps) Hook(manager) {
        spreadBps = bps;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata)
        external
        onlyManager
        returns (bytes4, BeforeSwapDelta, uint24)
    {
        (Currency specified, Currency other) = sides(key, params);
        uint256 amount = abs(params.amountSpecified);
        uint256 worth = convert(key, amount, specified == key.currency0);
        int256 otherDelta;
        if (params.amountSpecified < 0) {
            otherDelta = -int256(worth * (10_000 - spreadBps) / 10_000);
            exchange(specified, amount, other, abs(otherDelta));
        } else {
            otherDelta = int256(worth * 10_000 / (10_000 - spreadBps) + 1);
            exchange(other, abs(otherDelta), specified, amount);
        }
        return (IHooks.beforeSwap.selector, toBeforeSwapDelta(int128(-params.amountSpecified), int128(otherDelta)), 0);
    }

    function convert(PoolKey calldata key, uint256 amount, bool from0) private view returns (uint256) {
        (uint256 sqrtPrice,,,) = StateLibrary.getSlot0(poolManager, key.toId());
        (uint256 up, uint256 down) = from0 ? (sqrtPrice, uint256(1 << 96)) : (uint256(1 << 96), sqrtPrice);
        return FullMath.mulDiv(FullMath.mulDiv(amount, up, down), up, down);
    }

    function exchange(Currency input, uint256 amountIn, Currency output, uint256 amountOut) private {
        poolManager.mint(address(this), input.toId(), amountIn);
        poolManager.burn(address(this), output.toId(), amountOut);
    }
}
