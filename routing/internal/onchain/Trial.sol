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
    /// From this many units, rounding does not blur a rate.
    uint256 constant PRECISE = 1e6;
    uint256 constant POOLS_SLOT = 6;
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
        /// In a hooked pool: its price and stored LP fee afterwards, and how its fees in the sold token grew.
        uint256 price;
        uint256 lpFee;
        uint256 feeGrowth;
        /// The swap ran in the other mode, and its amounts were exchanged to read as if it had not.
        bool flipped;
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
    /// The last two fills are those of `follow`, and empty with andBack.
    function probe(Probe calldata p) external onlySelf {
        uint256 size = _size(p);
        Fill[] memory fills = new Fill[](p.shares.length * (p.andBack ? 2 : 1) + 2);
        (Fill memory chosen, bool burns) = _sample(p, size, false, fills);
        if (chosen.given == 0 && !burns && (size = _flippedSize(p, size)) != 0) (chosen,) = _sample(p, size, true, fills);
        if (chosen.given != 0 && !p.andBack) {
            (bool ok, bytes memory result) =
                _outcome(address(this), abi.encodeCall(this.follow, (p.hop, p.exactOutput, chosen)), gasleft());
            if (ok) (fills[fills.length - 2], fills[fills.length - 1]) = abi.decode(result, (Fill, Fill));
            else if (bytes4(result) == OutOfGas.selector) revert OutOfGas();
        }
        _finish(abi.encode(fills));
    }

    /// Chooses a fill to follow: the smallest precise one, or the largest where the hook fills it.
    function _sample(Probe calldata p, uint256 size, bool flipped, Fill[] memory fills)
        private
        returns (Fill memory chosen, bool burns)
    {
        uint256 step = p.andBack ? 2 : 1;
        uint256 price = _read(p.hop, 0);
        for (uint256 i; i < p.shares.length && !burns; i++) {
            Fill memory fill = fills[i * step] = _tryIn(p.hop, p.exactOutput, size * p.shares[i] / WHOLE, false, flipped);
            bool small = chosen.price == uint160(price) || chosen.given < PRECISE || chosen.sought < PRECISE;
            if (fill.given != 0 && (chosen.given == 0 || small && p.shares[i] <= WHOLE)) chosen = fill;
            if (p.andBack) fill = fills[i * step + 1] = _sellBack(p.hop, fill.sought, fill.given, false);
            burns = fill.given == 0 && fills[i * step].gas + fill.gas > HEAVY_GAS;
        }
    }

    /// Returns the size that stands for `size` in the other mode, with room to spare, or zero if that mode fails too.
    function _flippedSize(Probe calldata p, uint256 size) private returns (uint256 flipped) {
        if (size >> 127 != 0) return 0;
        for (uint256 amount = 1e3; size != 0 && amount < 1e28; amount *= 1e3) {
            Fill memory fill = _try(p.hop, !p.exactOutput, amount, false, HEAVY_GAS);
            if (fill.given != 0) flipped = size * fill.given / fill.sought * (p.exactOutput ? 12 : 9) / 8;
            if (fill.sought >= 1e3 || fill.gas > USUAL_GAS || fill.given == 0 && flipped != 0) break;
        }
    }

    /// Makes a sampled swap again and keeps it. If it went through the pool, the same swap
    /// follows, and otherwise the swap back. Between them they show the fee.
    function follow(Hop calldata hop, bool exactOutput, Fill calldata f) external onlySelf {
        uint256 price = uint160(_read(hop, 0));
        uint256 amount = f.flipped ? f.sought : f.given;
        Fill memory first = _tryIn(hop, exactOutput, amount, true, f.flipped);
        if (first.price != price) _finish(abi.encode(first, _tryIn(hop, exactOutput, amount, true, f.flipped)));
        (uint256 paid, uint256 got) = exactOutput ? (f.sought, f.given) : (f.given, f.sought);
        _finish(abi.encode(first, _sellBack(hop, got, paid, true)));
    }

    /// Sells what a swap bought, or in a pool that takes only exact outputs buys back half of what it paid.
    function _sellBack(Hop memory hop, uint256 got, uint256 paid, bool keep) private returns (Fill memory fill) {
        Hop memory back = Hop(hop.key, hop.v3, !hop.zeroForOne);
        fill = _try(back, false, got, keep, HEAVY_GAS);
        if (fill.given == 0 && fill.gas < USUAL_GAS) fill = _tryIn(back, false, paid / 2, keep, true);
    }

    function _tryIn(Hop memory hop, bool exactOutput, uint256 amount, bool keep, bool flipped)
        private
        returns (Fill memory fill)
    {
        fill = _try(hop, exactOutput != flipped, amount, keep, HEAVY_GAS);
        if (flipped && fill.given != 0) (fill.given, fill.sought, fill.flipped) = (fill.sought, fill.given, true);
    }

    /// Reads a word of a v4 pool's state: 0 holds its price, 1 and 2 its fee growth.
    function _read(Hop memory hop, uint256 offset) private view returns (uint256) {
        uint256 slot = uint256(keccak256(abi.encode(keccak256(abi.encode(hop.key)), POOLS_SLOT)));
        return uint256(_manager().extsload(bytes32(slot + offset)));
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
        if (ok && result.length > 64) {
            uint256 slot0;
            (,, slot0, fill.feeGrowth) = abi.decode(result, (uint256, uint256, uint256, uint256));
            (fill.price, fill.lpFee) = (uint160(slot0), uint24(slot0 >> 208));
        }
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
        bool hooked = hop.key.hooks != address(0);
        uint256 growth = hooked ? _read(hop, hop.zeroForOne ? 1 : 2) : 0;
        int256 delta = _manager().swap(hop.key, SwapParams(hop.zeroForOne, specified, limit), "");
        bytes memory result = _amounts(delta >> 128, int128(delta), hop.zeroForOne, exactOutput);
        unchecked {
            if (hooked) result = bytes.concat(result, abi.encode(_read(hop, 0), _read(hop, hop.zeroForOne ? 1 : 2) - growth));
        }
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
    /// Gives one fill: what was sent and what arrived in the transfer that differed most.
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
        Fill memory worst = fills[0];
        (worst.given, worst.sought) = (amount, token.balanceOf(address(this)) - before);
        address[2] memory recipients = [tx.origin, pool];
        uint256 part = worst.sought / 3;
        // A token that has shown a tax may well refuse what follows.
        // The parts differ by a unit, since one amount may happen to be a whole number of shares.
        for (uint256 i; i < 2 && _distance(worst.given, worst.sought) <= worst.given / 1e4; (i, part) = (i + 1, part + 1)) {
            before = token.balanceOf(recipients[i]);
            ITrialExtras(address(token)).transfer(recipients[i], part);
            uint256 arrived = token.balanceOf(recipients[i]) - before;
            if (_distance(part, arrived) > _distance(worst.given, worst.sought)) (worst.given, worst.sought) = (part, arrived);
        }
        _finish(abi.encode(fills));
    }

    function _distance(uint256 a, uint256 b) private pure returns (uint256) {
        return a > b ? a - b : b - a;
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
