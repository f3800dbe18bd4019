// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../../internal/evm/Uniswap.sol";

interface ITrialExtras {
    function exttload(bytes32 slot) external view returns (uint256);
    function flash(address to, uint256 amount0, uint256 amount1, bytes calldata data) external;
    function lend(address token, address to) external;
    function transfer(address to, uint256 amount) external;
}

/// Tries swaps inside eth_call without paying for them. It runs at the router's address
/// where it can, so that a hook sees the sender that a real trade will have.
///
/// Whatever must be undone runs in a call to this contract that reverts with its result.
contract Trial {
    /// A hook first gets the gas of an ordinary transaction, and more only if it uses that up.
    uint256 constant USUAL_GAS = 1_000_000;
    uint256 constant HEAVY_GAS = 4_000_000;
    uint256 constant UNHOOKED_GAS = 16_000_000;
    uint256 constant RESERVE_GAS = 500_000;
    uint256 constant WHOLE = 1 << 16;
    /// A lead carries this part of the amount, so that it need not be split.
    uint256 constant LEAD_PARTS = 8;
    bytes32 constant OPEN_DELTAS = bytes32(uint256(keccak256("NonzeroDeltaCount")) - 1);
    /// Starts a revert that holds a result. The pools wrap every revert of a hook or a token.
    bytes32 constant RESULT = keccak256("hookline trial result");

    struct Setup {
        address manager;
        /// If set, the wallet first puts its balance of this token into the PoolManager.
        address loan;
    }

    struct Hop {
        PoolKey key;
        address v3;
        bool zeroForOne;
    }

    /// The fixed and the sought amount of a swap. Both are zero if it failed.
    struct Fill {
        uint256 given;
        uint256 sought;
        uint256 gas;
    }

    /// Swaps shares of a size in one pool. The size is the best of `size` and of what each lead makes of `amount`.
    struct Probe {
        Hop hop;
        bool exactOutput;
        bool andBack;
        uint256 size;
        uint256 amount;
        Hop[][] leads;
        uint32[] shares;
    }

    /// A leg swaps amount/rest of what its node still holds.
    struct Leg {
        Hop hop;
        uint8 from;
        uint8 to;
        uint256 amount;
        uint256 rest;
    }

    /// A token and a v3 pool that holds it, or no pool for the PoolManager.
    struct Holding {
        address token;
        address v3;
        bool isToken0;
    }

    error OutOfGas();

    /// What the real router answers to a hook that asks who trades.
    function msgSender() external view returns (address) {
        return tx.origin;
    }

    /// Runs `call` on this contract with the PoolManager unlocked, and returns what it returns.
    function run(Setup calldata setup, bytes calldata call) external returns (bytes memory result) {
        if (setup.loan != address(0)) {
            try ITrialExtras(tx.origin).lend{gas: USUAL_GAS}(setup.loan, setup.manager) {} catch {}
        }
        address manager = setup.manager;
        assembly ("memory-safe") {
            tstore(0, manager)
        }
        bool ok;
        (ok, result) = _outcome(manager, abi.encodeCall(IPoolManager.unlock, (call)), gasleft());
        require(ok, "the PoolManager did not run the trial");
    }

    function unlockCallback(bytes calldata call) external returns (bytes memory) {
        require(msg.sender == address(_manager()));
        (bool ok, bytes memory result) = address(this).call(call);
        require(ok);
        _finish(result);
    }

    modifier onlySelf() {
        require(msg.sender == address(this));
        _;
    }

    /// Runs each call and undoes it. The list ends early when gas runs low; a call that failed gives no bytes.
    function each(bytes[] calldata calls) external onlySelf returns (bytes[] memory results) {
        results = new bytes[](calls.length);
        for (uint256 i; i < calls.length; i++) {
            (bool ok, bytes memory result) = _outcome(address(this), calls[i], gasleft() - RESERVE_GAS);
            if (ok) {
                results[i] = result;
            } else if (i > 0 && bytes4(result) == OutOfGas.selector) {
                assembly ("memory-safe") {
                    mstore(results, i)
                }
                break;
            }
        }
    }

    /// Gives a fill for each share and, with andBack, after it the fill of selling its output again.
    function probe(Probe calldata p) external onlySelf {
        uint256 size = _size(p);
        uint256 step = p.andBack ? 2 : 1;
        Fill[] memory fills = new Fill[](p.shares.length * step);
        Hop memory back = p.hop;
        back.zeroForOne = !back.zeroForOne;
        for (uint256 i; i < p.shares.length; i++) {
            Fill memory fill = fills[i * step] = _try(p.hop, p.exactOutput, size * p.shares[i] / WHOLE, false, HEAVY_GAS);
            if (p.andBack) fill = fills[i * step + 1] = _try(back, false, fill.sought, false, HEAVY_GAS);
            if (fill.given == 0 && fills[i * step].gas + fill.gas > HEAVY_GAS) break; // a gas burner
        }
        _finish(abi.encode(fills));
    }

    function _size(Probe calldata p) private returns (uint256 size) {
        size = p.size;
        for (uint256 i; i < p.leads.length; i++) {
            uint256 parts = p.amount > 1000 * LEAD_PARTS ? LEAD_PARTS : 1;
            uint256 amount = p.amount / parts;
            for (uint256 j; j < p.leads[i].length; j++) {
                amount = _try(p.leads[i][j], p.exactOutput, amount, false, HEAVY_GAS).sought;
            }
            amount *= parts;
            if (amount != 0 && (size == 0 || (p.exactOutput ? amount < size : amount > size))) size = amount;
        }
    }

    /// Runs each leg on what the earlier ones really gave. The first leg that fails has an empty fill.
    ///
    /// The router runs the legs of a split in an order of its own, so unless they are `ordered`
    /// each must give the same alone as after the others.
    function confirm(Leg[] calldata legs, bool exactOutput, bool ordered) external onlySelf {
        Fill[] memory fills = new Fill[](legs.length);
        uint256[16] memory held;
        held[0] = legs[0].rest;
        bool hooked;
        for (uint256 i; i < legs.length; i++) {
            Leg calldata leg = legs[i];
            uint256 amount = held[leg.from] * leg.amount / leg.rest;
            Fill memory fill = _try(leg.hop, exactOutput, amount, ordered, UNHOOKED_GAS);
            if (fill.given == 0 || fill.given != amount) _finish(abi.encode(fills));
            fills[i] = fill;
            held[leg.from] -= amount;
            held[leg.to] += fill.sought;
            hooked = hooked || leg.hop.key.hooks != address(0);
        }
        if (hooked && !ordered) {
            _repeat(legs, fills, exactOutput, false);
            _repeat(legs, fills, exactOutput, true);
        }
        _finish(abi.encode(fills));
    }

    /// Runs the hooked or the unhooked v4 legs again, keeping them, and empties each fill that changes.
    function _repeat(Leg[] calldata legs, Fill[] memory fills, bool exactOutput, bool hooked) private {
        for (uint256 i; i < legs.length; i++) {
            Hop calldata hop = legs[i].hop;
            if (hop.v3 != address(0) || (hop.key.hooks != address(0)) != hooked) continue;
            Fill memory again = _try(hop, exactOutput, fills[i].given, true, UNHOOKED_GAS);
            if (again.given != fills[i].given || again.sought != fills[i].sought) delete fills[i];
        }
    }

    function _try(Hop memory hop, bool exactOutput, uint256 amount, bool keep, uint256 unhookedGas)
        private
        returns (Fill memory fill)
    {
        if (amount == 0 || amount >> 127 != 0) return fill;
        bytes memory call = abi.encodeCall(this.swap, (hop, exactOutput, amount, keep));
        if (hop.key.hooks == address(0)) return _attempt(call, unhookedGas);
        fill = _attempt(call, USUAL_GAS);
        if (fill.given == 0 && fill.gas > USUAL_GAS * 7 / 8) {
            fill = _attempt(call, HEAVY_GAS);
            if (fill.given == 0) fill.gas += USUAL_GAS;
        }
    }

    function _attempt(bytes memory call, uint256 limit) private returns (Fill memory fill) {
        uint256 before = gasleft();
        if (before < limit + RESERVE_GAS) revert OutOfGas();
        (bool ok, bytes memory result) = _outcome(address(this), call, limit);
        if (ok) (fill.given, fill.sought) = abi.decode(result, (uint256, uint256));
        fill.gas = before - gasleft();
    }

    /// A kept v4 swap stays in force, since a hook may share state among its pools.
    function swap(Hop calldata hop, bool exactOutput, uint256 amount, bool keep) external onlySelf {
        uint160 limit = hop.zeroForOne ? LOWEST_PRICE : HIGHEST_PRICE;
        int256 specified = exactOutput ? int256(amount) : -int256(amount);
        if (hop.v3 != address(0)) {
            IV3Pool(hop.v3).swap(address(this), hop.zeroForOne, -specified, limit, abi.encode(hop.zeroForOne, exactOutput));
            revert();
        }
        int256 delta = _manager().swap(hop.key, SwapParams(hop.zeroForOne, specified, limit), "");
        bytes memory result = _amounts(delta >> 128, int128(delta), hop.zeroForOne, exactOutput);
        if (keep) {
            result = abi.encodePacked(RESULT, result);
            assembly ("memory-safe") {
                return(add(result, 32), mload(result))
            }
        }
        // A hook that leaves its own account open would make a real trade revert at the end.
        require(ITrialExtras(address(_manager())).exttload(OPEN_DELTAS) <= 2);
        _finish(result);
    }

    function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes calldata data) external pure {
        (bool zeroForOne, bool exactOutput) = abi.decode(data, (bool, bool));
        _finish(_amounts(-owed0, -owed1, zeroForOne, exactOutput));
    }

    function _amounts(int256 delta0, int256 delta1, bool zeroForOne, bool exactOutput) private pure returns (bytes memory) {
        (int256 paid, int256 got) = zeroForOne ? (-delta0, delta1) : (-delta1, delta0);
        require(paid > 0 && got > 0);
        return exactOutput ? abi.encode(got, paid) : abi.encode(paid, got);
    }

    /// Moves a token from a pool to here, to the wallet and back to the pool, as trades do.
    /// Gives one fill: what was sent and what arrived in the first transfer that differed.
    function transfers(Holding calldata h) external onlySelf {
        if (gasleft() < HEAVY_GAS) revert OutOfGas();
        (bool ok, bytes memory result) = _outcome(address(this), abi.encodeCall(this.borrow, (h)), USUAL_GAS);
        require(ok);
        _finish(result);
    }

    function borrow(Holding calldata h) external onlySelf {
        IERC20 token = IERC20(h.token);
        uint256 amount = token.balanceOf(h.v3 == address(0) ? address(_manager()) : h.v3) / 256 + 1;
        uint256 before = token.balanceOf(address(this));
        if (h.v3 != address(0)) {
            (uint256 amount0, uint256 amount1) = h.isToken0 ? (amount, uint256(0)) : (0, amount);
            ITrialExtras(h.v3).flash(address(this), amount0, amount1, abi.encode(token, amount, before));
        }
        _manager().take(h.token, address(this), amount);
        _passOn(token, address(_manager()), amount, before);
    }

    function uniswapV3FlashCallback(uint256, uint256, bytes calldata data) external {
        (IERC20 token, uint256 amount, uint256 before) = abi.decode(data, (IERC20, uint256, uint256));
        _passOn(token, msg.sender, amount, before);
    }

    function _passOn(IERC20 token, address pool, uint256 amount, uint256 before) private {
        Fill[] memory fills = new Fill[](1);
        fills[0] = Fill(amount, token.balanceOf(address(this)) - before, 0);
        address[2] memory recipients = [tx.origin, pool];
        for (uint256 i; i < 2 && fills[0].given == fills[0].sought; i++) {
            before = token.balanceOf(recipients[i]);
            ITrialExtras(address(token)).transfer(recipients[i], amount / 2);
            fills[0] = Fill(amount / 2, token.balanceOf(recipients[i]) - before, 0);
        }
        _finish(abi.encode(fills));
    }

    function _manager() private view returns (IPoolManager manager) {
        assembly ("memory-safe") {
            manager := tload(0)
        }
    }

    function _finish(bytes memory result) private pure {
        result = abi.encodePacked(RESULT, result);
        assembly ("memory-safe") {
            revert(add(result, 32), mload(result))
        }
    }

    /// Returns a call's result, or the first word of any other reply: a huge revert is never copied.
    function _outcome(address to, bytes memory data, uint256 limit) private returns (bool ok, bytes memory result) {
        bytes32 first;
        uint256 size;
        assembly ("memory-safe") {
            mstore(0, 0)
            pop(call(limit, to, 0, add(data, 32), mload(data), 0, 32))
            first := mload(0)
            size := returndatasize()
        }
        if (first != RESULT) return (false, abi.encode(first));
        result = new bytes(size - 32);
        assembly ("memory-safe") {
            returndatacopy(add(result, 32), 32, sub(size, 32))
        }
        return (true, result);
    }
}
