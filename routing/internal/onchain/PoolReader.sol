// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import "../../../internal/evm/Uniswap.sol";

/// Reads the state and the nearest ticks of many pools in one eth_call.
/// Requests and replies are packed by hand, because a quote moves thousands of words.
contract PoolReader {
    int256 constant MAX_TICK = 887272;
    /// Where the PoolManager keeps its pools, and the offsets of their fields.
    uint256 constant POOLS_SLOT = 6;
    uint256 constant LIQUIDITY = 3;
    uint256 constant TICKS = 4;
    uint256 constant BITMAP = 5;
    /// Upper bounds on the gas of reading a tick and a bitmap word.
    uint256 constant TICK_GAS = 14_000;
    uint256 constant WORD_GAS = 5_000;

    struct Pool {
        address source; // the PoolManager, or the v3 pool
        uint256 slot; // zero for v3
        int256 spacing;
        int256 tick;
    }

    struct Output {
        bytes data;
        uint256 length;
    }

    struct Survey {
        uint256 number;
        uint256 time;
        uint256 baseFee;
        uint256 dollarDecimals;
        uint256 reserve; // the PoolManager's balance of the sold token
        uint256[] balances; // the accounts' ETH
        bytes pools;
    }

    /// Reads pools, and what later calls at the same block need to know.
    function survey(address manager, address dollar, address sold, address[] calldata accounts, bytes calldata wants)
        external
        view
        returns (Survey memory s)
    {
        (s.number, s.time, s.baseFee) = (blockNumber(), block.timestamp, block.basefee);
        (s.dollarDecimals,) = _ask(dollar, bytes4(keccak256("decimals()")), 0);
        (s.reserve,) = _ask(sold, IERC20.balanceOf.selector, uint160(manager));
        s.balances = new uint256[](accounts.length);
        for (uint256 i; i < accounts.length; i++) {
            s.balances[i] = accounts[i].balance;
        }
        s.pools = read(manager, wants);
    }

    /// A want is two words: the pool's id, then 16-bit fields from the low end: ticks and words
    /// to read downwards, the same upwards, the tick spacing, and the protocol.
    /// The reply ends early, between two pools, when gas runs low.
    function read(address manager, bytes calldata wants) public view returns (bytes memory) {
        // The reply grows at the end of memory, so nothing below may allocate.
        Pool memory pool;
        Output memory out;
        out.data = new bytes(0);
        for (uint256 at; at < wants.length; at += 64) {
            uint256 id = uint256(bytes32(wants[at:]));
            uint256 want = uint256(bytes32(wants[at + 32:]));
            uint256 ticks = uint256(uint16(want)) + uint16(want >> 32);
            uint256 words = uint256(uint16(want >> 16)) + uint16(want >> 48);
            if (gasleft() < ticks * TICK_GAS + words * WORD_GAS + 1_000_000) break;

            bool v3 = uint16(want >> 80) == 3;
            pool.source = v3 ? address(uint160(id)) : manager;
            pool.slot = v3 ? 0 : _mapped(id, POOLS_SLOT);
            pool.spacing = int256(uint256(uint16(want >> 64)));
            _readPool(pool, want, out);
        }
        bytes memory data = out.data;
        uint256 length = out.length;
        assembly ("memory-safe") {
            mstore(data, length)
            mstore(0x40, add(add(data, 32), length))
        }
        return data;
    }

    /// Writes v4's slot0; then liquidity, the known range and the counts of ticks below and
    /// above; then those ticks, nearest first, each with its net liquidity in the high half.
    function _readPool(Pool memory pool, uint256 want, Output memory out) private view {
        (uint256 slot0, uint256 summary) = _state(pool);
        uint256 start = out.length;
        out.length += 64;
        if (uint160(slot0) != 0) {
            pool.tick = int24(uint24(slot0 >> 160));
            (int256 from, uint256 below) = _walk(pool, true, uint16(want), uint16(want >> 16), out);
            (int256 to, uint256 above) = _walk(pool, false, uint16(want >> 32), uint16(want >> 48), out);
            summary |= uint256(uint32(int32(from))) << 128 | uint256(uint32(int32(to))) << 160 | below << 192 | above << 224;
        }
        _put(out, start, slot0);
        _put(out, start + 32, summary);
    }

    function _state(Pool memory pool) private view returns (uint256 slot0, uint256 liquidity) {
        if (pool.slot != 0) return (_load(pool, pool.slot), uint128(_load(pool, pool.slot + LIQUIDITY)));
        (uint256 price, uint256 tick) = _ask(pool.source, IV3Pool.slot0.selector, 0);
        (liquidity,) = _ask(pool.source, IV3Pool.liquidity.selector, 0);
        return (uint160(price) | uint256(uint24(tick)) << 160, uint128(liquidity));
    }

    /// Lists initialised ticks in one direction, and returns the tick up to which none was missed.
    function _walk(Pool memory pool, bool down, uint256 ticks, uint256 words, Output memory out)
        private
        view
        returns (int256 known, uint256 count)
    {
        unchecked {
            int256 next = pool.tick / pool.spacing - (pool.tick % pool.spacing < 0 ? int256(1) : int256(0));
            if (!down) next++;
            uint256 bit = uint256(next & 255);
            uint256 mask = down ? type(uint256).max >> (255 - bit) : type(uint256).max << bit;
            for (int256 word = next >> 8; words > 0; words--) {
                uint256 bits = _bitmap(pool, word) & mask;
                while (bits != 0) {
                    bit = _highestBit(down ? bits : bits & (0 - bits));
                    bits ^= 1 << bit;
                    known = (word * 256 + int256(bit)) * pool.spacing;
                    _put(out, out.length, _net(pool, known) << 128 | uint32(int32(known)));
                    out.length += 32;
                    if (++count == ticks) return (known, count);
                }
                known = (word * 256 + (down ? int256(0) : int256(255))) * pool.spacing;
                if (down && known <= -MAX_TICK) return (-MAX_TICK, count);
                if (!down && known >= MAX_TICK) return (MAX_TICK, count);
                word += down ? -1 : int256(1);
                mask = type(uint256).max;
            }
        }
    }

    function _bitmap(Pool memory pool, int256 word) private view returns (uint256 bits) {
        if (pool.slot != 0) return _load(pool, _mapped(uint256(word), pool.slot + BITMAP));
        (bits,) = _ask(pool.source, IV3Pool.tickBitmap.selector, uint256(word));
    }

    function _net(Pool memory pool, int256 tick) private view returns (uint256 net) {
        if (pool.slot != 0) return _load(pool, _mapped(uint256(tick), pool.slot + TICKS)) >> 128;
        (, net) = _ask(pool.source, IV3Pool.ticks.selector, uint256(tick));
    }

    function _load(Pool memory pool, uint256 slot) private view returns (uint256 value) {
        (value,) = _ask(pool.source, IPoolManager.extsload.selector, slot);
    }

    /// Returns the first two words of a reply, or zeros if the call fails.
    function _ask(address to, bytes4 selector, uint256 argument) private view returns (uint256 first, uint256 second) {
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, argument)
            if and(gt(returndatasize(), 31), staticcall(100000, to, 0, 36, 0, 64)) {
                first := mload(0)
                second := mload(32)
            }
        }
    }

    function _mapped(uint256 key, uint256 slot) private pure returns (uint256 location) {
        assembly ("memory-safe") {
            mstore(0, key)
            mstore(32, slot)
            location := keccak256(0, 64)
        }
    }

    function _put(Output memory out, uint256 offset, uint256 word) private pure {
        assembly ("memory-safe") {
            mstore(add(add(mload(out), 32), offset), word)
        }
    }

    function _highestBit(uint256 bits) private pure returns (uint256 index) {
        unchecked {
            for (uint256 step = 128; step > 0; step >>= 1) {
                if (bits >> (index + step) != 0) index += step;
            }
        }
    }
}
