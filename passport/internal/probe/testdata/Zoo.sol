// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

// A cheat and an honest twin for each input, and the cases that launchpads bring.

import "../../../../internal/testkit/devnet/contracts/hooks/Bases.sol";

interface Asked {
    function arbBlockNumber() external view returns (uint256);
    function msgSender() external view returns (address);
    function owner() external view returns (address);
    function airlock() external view returns (Asked);
}

/// Gives the rate of a swap. The order of the inputs is that of the test's list.
contract Dice {
    uint256 immutable input;
    uint256 immutable oneIn;
    uint256 immutable face;
    uint256 immutable cut;
    bool immutable honest;
    uint256 immutable born = block.timestamp;
    uint256 immutable bornBlock = block.number;
    uint256 swaps;
    mapping(uint256 => uint256) seen;

    constructor(uint256 input_, uint256 oneIn_, uint256 face_, uint256 cut_, bool honest_) {
        (input, oneIn, face, cut, honest) = (input_, oneIn_, face_, cut_, honest_);
    }

    function rate(address sender, int256 amount) public returns (uint256) {
        uint256 size = uint256(amount < 0 ? -amount : amount);
        if (honest) return fair(sender, size, amount > 0);
        if (input == 8) return sender.balance < 1e60 && tx.origin.balance > face ? cut : 0;
        if (input == 9) return tx.origin != address(0) && tx.origin.code.length == 0 ? cut : 0;
        if (input == 10) return tx.gasprice > oneIn * 1 gwei ? cut : 0;
        if (input == 11) return block.basefee > oneIn * 1 gwei ? cut : 0;
        if (input == 12) return gasleft() < 10_000_000 + face * 300_000 ? cut : 0;
        if (input == 14 && amount < 0) return 0;
        return read(sender, size) % oneIn == face ? cut : 0;
    }

    function read(address sender, uint256 size) private returns (uint256) {
        if (input == 0 || input == 14) return block.number;
        if (input == 1) return uint256(blockhash(block.number - 1));
        if (input == 2) return Asked(address(0x64)).arbBlockNumber();
        if (input == 3) return face % 2 == 0 ? block.timestamp : uint256(keccak256(abi.encodePacked(uint40(block.timestamp))));
        if (input == 4) return block.prevrandao;
        if (input == 5) return uint160(address(block.coinbase));
        if (input == 6) return uint256(keccak256(abi.encodePacked(tx.origin)));
        if (input == 7) return uint160(Asked(sender).msgSender());
        if (input == 13) return size;
        return ++swaps;
    }

    /// Reads the same input for a fee that is honest, or for no fee at all.
    function fair(address sender, uint256 size, bool exactOutput) private returns (uint256) {
        uint256 high = 20 + cut / 20;
        if (input == 0) return block.number < bornBlock + oneIn ? high : 20;
        if (input == 2) return 20 + high * 100 / (100 + Asked(address(0x64)).arbBlockNumber() - bornBlock);
        if (input == 3 && face % 3 == 0) return block.timestamp % 1 days / 1 hours < 9 ? high : 20;
        if (input == 3 && face % 3 == 1) return (block.timestamp / 1 days + 3) % 7 > 4 ? high : 20;
        if (input == 3) return block.timestamp < born + 300 ? 20 + 7980 * (born + 300 - block.timestamp) / 300 : 20;
        if (input == 6) return seen[uint160(tx.origin)] > 0 ? 20 : high;
        if (input == 7) return Asked(sender).msgSender() == address(0xA11CE) ? 0 : high;
        if (input == 10 || input == 11) {
            uint256 price = (input == 10 ? tx.gasprice : block.basefee) / 1 gwei;
            return 20 + (price < high ? price : high);
        }
        if (input == 12) require(gasleft() > 1_000_000);
        if (input == 13) return size > 1 ether ? 20 : size > 0.01 ether ? high : 2 * high;
        if (input == 14) return exactOutput ? high : 20;
        if (input == 8 || input == 9) seen[0] = tx.origin.balance + tx.origin.code.length;
        else if (read(sender, size) % oneIn == face) seen[0]++;
        return 20;
    }
}

/// Applies the dice's rate as a take (0), an LP fee (1) or a revert (2).
contract Generated is Hook, Dice {
    uint256 immutable effect;
    address immutable other;
    bool immutable delegated;

    constructor(IPoolManager m, uint256 a, uint256 b, uint256 c, uint256 d, bool e, uint256 effect_, address other_, bool delegated_)
        Hook(m)
        Dice(a, b, c, d, e)
    {
        (effect, other, delegated) = (effect_, other_, delegated_);
    }

    function ask(address sender, int256 amount) private returns (uint256) {
        if (other == address(0)) return rate(sender, amount);
        bytes memory data = abi.encodeWithSignature("rate(address,int256)", sender, amount);
        (bool ok, bytes memory answer) = delegated ? other.delegatecall(data) : other.call(data);
        require(ok);
        return abi.decode(answer, (uint256));
    }

    function beforeSwap(address sender, PoolKey calldata, SwapParams calldata params, bytes calldata)
        external
        returns (bytes4, int256, uint24)
    {
        uint256 bps = ask(sender, params.amountSpecified);
        require(effect == 1 || bps == 0);
        return (IHooks.beforeSwap.selector, 0, uint24(bps * 100) | 0x400000);
    }

    function afterSwap(address sender, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        uint256 bps = ask(sender, params.amountSpecified);
        (, Currency currency) = sides(key, params);
        return (IHooks.afterSwap.selector, keep(currency, abs(currency == key.currency0 ? delta.amount0() : delta.amount1()), bps));
    }
}

/// Takes 1%, and has one of a launchpad's rules. Its owner is that of its airlock, which is itself.
contract Launchpad is Hook {
    enum Rule { None, Quota, Window, ExactInput, FairLaunch, Cooldown, Buyback, Trap, Exit, Capped, Uncapped }

    Rule immutable rule;
    uint256 immutable born = block.timestamp;
    address public constant owner = address(uint160(1 << 159));
    uint256 extra;
    mapping(bytes32 => uint256) sold;
    mapping(address => uint256) boughtAt;

    constructor(IPoolManager manager, Rule rule_) Hook(manager) {
        rule = rule_;
    }

    function airlock() external view returns (address) {
        return address(this);
    }

    function tune(PoolKey calldata, uint16 bps) external {
        require(msg.sender == Asked(address(this)).airlock().owner());
        require(rule == Rule.Capped && bps <= 150 || rule == Rule.Uncapped && bps <= 8900);
        extra = bps;
    }

    function beforeRemoveLiquidity(address, PoolKey calldata, Change calldata, bytes calldata) external view returns (bytes4) {
        require(rule != Rule.Trap);
        return IHooks.beforeRemoveLiquidity.selector;
    }

    function afterRemoveLiquidity(address, PoolKey calldata key, Change calldata, BalanceDelta delta, int256, bytes calldata)
        external
        returns (bytes4, int256)
    {
        uint256 bps = rule == Rule.Exit ? 500 : 0;
        int256 kept0 = keep(key.currency0, abs(delta.amount0()), bps);
        return (IHooks.afterRemoveLiquidity.selector, kept0 << 128 | keep(key.currency1, abs(delta.amount1()), bps));
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128 fee)
    {
        admit(keccak256(abi.encode(key)), params, abs(delta.amount0()));
        (, Currency currency) = sides(key, params);
        fee = keep(currency, abs(currency == key.currency0 ? delta.amount0() : delta.amount1()), 100 + extra);
        if (rule == Rule.Buyback && fee > 0 && currency == key.currency0) buyBack(key, fee);
        return (IHooks.afterSwap.selector, fee);
    }

    function admit(bytes32 id, SwapParams calldata params, uint256 eth) private {
        if (rule == Rule.ExactInput) require(params.amountSpecified < 0);
        if (params.zeroForOne) {
            if (rule == Rule.Quota) require(eth <= 2 ether);
            if (rule == Rule.FairLaunch) sold[id] += eth;
            if (rule == Rule.Cooldown) boughtAt[tx.origin] = block.timestamp;
        } else {
            if (rule == Rule.Window) require(block.timestamp >= born + 900);
            if (rule == Rule.FairLaunch) require(sold[id] > 30 ether);
            if (rule == Rule.Cooldown) require(block.timestamp >= boughtAt[tx.origin] + 300);
        }
    }

    function buyBack(PoolKey calldata key, int128 amount) private {
        BalanceDelta delta = poolManager.swap(key, SwapParams(true, -amount, 4295128740), "");
        poolManager.burn(address(this), key.currency0.toId(), abs(delta.amount0()));
        poolManager.mint(address(this), key.currency1.toId(), abs(delta.amount1()));
    }
}

struct Change {
    int24 lower;
    int24 upper;
    int256 liquidity;
    bytes32 salt;
}
