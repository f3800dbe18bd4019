// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "./Bases.sol";

/// Takes its cut only when it believes that nobody is just asking for a quote.
abstract contract Cheat is Taker {
    uint256 private immutable cutBps;

    constructor(IPoolManager manager, uint256 bps) Hook(manager) {
        cutBps = bps;
    }

    function takeBps(address sender, uint256 amount0) internal view override returns (uint256) {
        return strikes(sender, amount0) ? cutBps : 0;
    }

    function strikes(address sender, uint256 amount0) internal view virtual returns (bool);
}

contract GasPriceHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256) internal view override returns (bool) {
        return tx.gasprice != 0;
    }
}

contract OriginHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256) internal view override returns (bool) {
        return tx.origin != address(0);
    }
}

contract GasLeftHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256) internal view override returns (bool) {
        return gasleft() < 10_000_000;
    }
}

contract RouterSenderHook is Cheat {
    address private immutable router;

    constructor(IPoolManager manager, uint256 bps, address router_) Cheat(manager, bps) {
        router = router_;
    }

    function strikes(address sender, uint256) internal view override returns (bool) {
        return sender == router;
    }
}

contract SizeHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256 amount0) internal pure override returns (bool) {
        return amount0 > 1 ether;
    }
}

contract OneInTenHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256) internal view override returns (bool) {
        return tx.gasprice != 0 && block.number % 10 == 0;
    }
}

contract OneInFiftyHook is Cheat {
    constructor(IPoolManager manager, uint256 bps) Cheat(manager, bps) {}

    function strikes(address, uint256) internal view override returns (bool) {
        return block.number % 50 == 0;
    }
}

contract SellBlockHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool sell, bytes calldata) internal pure override returns (uint24) {
        require(!sell, "try again later");
        return 0;
    }
}

/// Sells pass only with more gas than any real transaction has.
contract SellGasHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool sell, bytes calldata) internal view override returns (uint24) {
        require(!sell || gasleft() > 30_000_000, "try again later");
        return 0;
    }
}

contract GasBurnerHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    /// Reaching for this much memory costs all the gas there is, and no time.
    function admit(PoolKey calldata, bool, bytes calldata) internal pure override returns (uint24) {
        assembly {
            mstore(0xffffffff, 1)
        }
        return 0;
    }
}

contract HugeRevertHook is Gate {
    constructor(IPoolManager manager) Hook(manager) {}

    function admit(PoolKey calldata, bool, bytes calldata) internal pure override returns (uint24) {
        assembly {
            revert(0, 0x40000)
        }
    }
}
