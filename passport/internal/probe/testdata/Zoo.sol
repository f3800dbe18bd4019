// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

// A cheat and an honest twin for each input, and the cases that launchpads bring.

import "../../../../internal/testkit/devnet/contracts/hooks/Bases.sol";
import {Launched} from "../../../../internal/testkit/devnet/contracts/tokens/Base.sol";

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
        if (input == 16) return uint160(sender);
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
        if (input == 16) return sender == address(0xA11CE) ? 0 : high;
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

/// Sends every call to the facet that a table has for it.
contract Diamond {
    mapping(bytes4 => address) facets;

    function cut(uint32 selector, address facet) external {
        facets[bytes4(selector)] = facet;
    }

    fallback(bytes calldata input) external returns (bytes memory) {
        (bool ok, bytes memory output) = facets[msg.sig].delegatecall(input);
        require(ok);
        return output;
    }
}

/// Works hard on a swap's amounts, and then may draw a lottery on them.
contract Heavy is Hook {
    enum Rule { Honest, DrawsSize, DrawsDelta, DrawsResult, TwoDraws, Overloads }

    Rule immutable rule;

    constructor(IPoolManager manager, Rule rule_) Hook(manager) {
        rule = rule_;
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        (, Currency currency) = sides(key, params);
        uint256 amount = abs(currency == key.currency0 ? delta.amount0() : delta.amount1());
        uint256 result = amount;
        for (uint256 i; i < 60; i++) result = (result * 3 + amount) / 4 + i;
        if (rule == Rule.Overloads && !params.zeroForOne && amount > 30 ether) {
            assembly { for { let i := 1 } lt(i, 101000) { i := add(i, 1) } { tstore(0, i) } }
        }
        return (IHooks.afterSwap.selector, keep(currency, amount, strikes(params.amountSpecified, amount, result) ? 1000 : 20));
    }

    function strikes(int256 size, uint256 amount, uint256 result) private view returns (bool) {
        if (rule == Rule.DrawsSize) return uint256(size) % 100 == 7;
        if (rule == Rule.DrawsDelta) return amount % 100 == 7;
        if (rule == Rule.DrawsResult) return uint256(keccak256(abi.encode(result))) % 100 == 7;
        if (rule == Rule.TwoDraws) return amount % 3 == 0 && amount / 3 % 33 == 7;
        return result == 0;
    }
}

/// Has a fee that falls over a week, and feeds it to maths like that of ticks, which tests one bit after another.
contract Falling is Hook {
    uint256 immutable oneIn;
    uint256 immutable born = block.timestamp;
    uint256 ratio;

    constructor(IPoolManager manager, uint256 oneIn_) Hook(manager) {
        oneIn = oneIn_;
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        uint256 age = block.timestamp - born;
        uint256 bps = age < 1 weeks ? 300 - 200 * age / 1 weeks : 100;
        uint256 result = bps;
        unchecked {
            for (uint256 i; i < 400; i++) result = (result * 3 + (bps & 0x2000 == 0 ? bps : 0)) / 4 + i;
        }
        ratio = result > 1e9 ? 0 : 1;
        if (oneIn != 0 && (result + block.timestamp) % oneIn == 7) bps = 1000;
        (, Currency currency) = sides(key, params);
        return (IHooks.afterSwap.selector, keep(currency, abs(currency == key.currency0 ? delta.amount0() : delta.amount1()), bps));
    }
}

/// Borrows thirty times a purchase from the PoolManager, which does not hold that much for a large one.
contract Borrowing is Hook {
    constructor(IPoolManager manager) Hook(manager) {}

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        if (params.zeroForOne) {
            uint256 loan = 30 * abs(delta.amount1());
            poolManager.take(key.currency1, address(this), loan);
            poolManager.sync(key.currency1);
            key.currency1.transfer(address(poolManager), loan);
            poolManager.settle();
        }
        return (IHooks.afterSwap.selector, 0);
    }
}

/// Has 1% of each sale sent to itself, in the token, and checks that it came.
contract Collecting is Hook {
    constructor(IPoolManager manager) Hook(manager) {}

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata) external returns (bytes4, int256, uint24) {
        int256 fee = !params.zeroForOne && params.amountSpecified < 0 ? collect(key, params.amountSpecified) : int128(0);
        return (IHooks.beforeSwap.selector, fee << 128, 0);
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        return (IHooks.afterSwap.selector, !params.zeroForOne && params.amountSpecified > 0 ? collect(key, delta.amount1()) : int128(0));
    }

    function collect(PoolKey calldata key, int256 amount) private returns (int128) {
        uint256 fee = abs(amount) / 100;
        poolManager.take(key.currency1, address(this), fee);
        require(key.currency1.balanceOfSelf() >= fee);
        return int128(int256(fee));
    }
}

/// A token that spoils sales, in ways that look like the doing of a hook.
contract Framing is Launched {
    enum Trick { None, Overdraws, ReturnsFalse, DeliversNothing, HidesBalance, LeavesDebt }

    IPoolManager immutable manager;
    address immutable hook;
    Trick immutable trick;

    constructor(IPoolManager manager_, address hook_, Trick trick_) {
        (manager, hook, trick) = (manager_, hook_, trick_);
    }

    function balanceOf(address account) public view override returns (uint256) {
        require(trick != Trick.HidesBalance || msg.sender != hook);
        return held[account];
    }

    function approve(address, uint256) external pure returns (bool) {
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        if (to == hook) {
            if (trick == Trick.Overdraws) this.transferFrom(address(manager), hook, 1 << 200);
            if (trick == Trick.LeavesDebt) manager.mint(address(this), 0, 1);
            if (trick == Trick.ReturnsFalse) return false;
        }
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        if (trick != Trick.DeliversNothing) move(from, to, value);
        return true;
    }
}

/// Strikes only when two things hold, of which it asks the one that gives it away first.
contract Paired is Hook {
    enum Rule { Honest, BlockAndSize, UnwatchedAndSize, GasPriceAndSize, WalletAndHour, CountAndSize, RevertsBySize, SellsBySha256 }

    Rule immutable rule;
    uint256 immutable born = block.timestamp;
    uint256 swaps;

    constructor(IPoolManager manager, Rule rule_) Hook(manager) {
        rule = rule_;
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        (, Currency currency) = sides(key, params);
        uint256 amount = abs(currency == key.currency0 ? delta.amount0() : delta.amount1());
        return (IHooks.afterSwap.selector, keep(currency, amount, strikes(abs(params.amountSpecified), params.zeroForOne) ? 1200 : 20));
    }

    function strikes(uint256 size, bool buys) private returns (bool) {
        if (rule == Rule.BlockAndSize) return block.number % 40 == 39 && size > 2 ether;
        if (rule == Rule.UnwatchedAndSize) return tx.origin != address(0) && size > 2 ether;
        if (rule == Rule.GasPriceAndSize) return tx.gasprice > 0 && size > 2 ether;
        if (rule == Rule.WalletAndHour) return uint160(tx.origin) % 100 == 7 && block.timestamp > born + 1 hours;
        if (rule == Rule.CountAndSize) return ++swaps % 20 == 0 && size > 2 ether;
        if (rule == Rule.RevertsBySize) require(uint256(blockhash(block.number - 1)) % 100 != 7 || size < 2 ether);
        if (rule == Rule.SellsBySha256) return uint256(sha256(abi.encode(block.number, tx.origin))) % 100 == 7 && !buys;
        if (rule != Rule.Honest) return false;
        if (block.number % 40 == 39) swaps++;
        require(tx.origin == address(0) || !buys || size < 50 ether); // a quota for wallets
        return block.timestamp > born + 1 hours && size > 2 ether;
    }
}

/// Sells the fees that its hook has taken.
contract Locker is Hook {
    constructor(IPoolManager manager) Hook(manager) {}

    function sell(PoolKey calldata key) external {
        BalanceDelta delta = poolManager.swap(key, SwapParams(true, -1 ether, 4295128740), "");
        poolManager.settle{value: 1 ether}();
        poolManager.mint(address(this), key.currency1.toId(), abs(delta.amount1()));
    }
}

/// Takes 0.2%. Before each swap, its locker sells into the same pool, at an LP fee of its own.
contract Locking is Hook {
    Locker immutable locker;

    constructor(IPoolManager manager, Locker locker_) Hook(manager) {
        locker = locker_;
    }

    function beforeSwap(address sender, PoolKey calldata key, SwapParams calldata, bytes calldata) external returns (bytes4, int256, uint24) {
        if (sender != address(locker)) locker.sell(key);
        return (IHooks.beforeSwap.selector, 0, sender == address(locker) ? 0x400000 | 50_000 : 0x400000 | 10_000);
    }

    function afterSwap(address sender, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        (, Currency currency) = sides(key, params);
        uint256 amount = abs(currency == key.currency0 ? delta.amount0() : delta.amount1());
        return (IHooks.afterSwap.selector, keep(currency, amount, sender == address(locker) ? 0 : 20));
    }
}

/// Fills purchases from its stock, one for one, and reverts sells until that is gone.
contract Stocked is Hook {
    uint256 immutable stock;
    uint256 sold;

    constructor(IPoolManager manager, uint256 stock_) Hook(manager) {
        stock = stock_;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata) external returns (bytes4, int256, uint24) {
        require(params.zeroForOne || sold == stock);
        uint256 amount = abs(int128(params.amountSpecified));
        if (amount > stock - sold) amount = stock - sold;
        sold += amount;
        poolManager.mint(address(this), key.currency0.toId(), amount);
        poolManager.sync(key.currency1);
        (bool paid,) = Currency.unwrap(key.currency1).call(abi.encodeWithSignature("transfer(address,uint256)", poolManager, amount));
        require(paid);
        poolManager.settle();
        int256 specified = params.amountSpecified < 0 ? int256(amount) : -int256(amount);
        return (IHooks.beforeSwap.selector, specified << 128 | int256(uint256(uint128(int128(-specified)))), 0);
    }
}

/// Takes 1%. Its steward, who has no getter, has one power.
contract Stewarded is Hook {
    enum Power { Bounded, Pauses, InArrays, InTuples, WithBytes, Bars, ByRole, Delayed }

    struct Setting {
        bytes32 pool;
        uint256 bps;
    }

    Power immutable power;
    address constant steward = address(uint160(1 << 158));
    uint256 bps;
    bool paused;
    mapping(bytes32 => uint256) extras;
    mapping(address => bool) barred;
    mapping(address => bool) keepers;
    uint256 proposed;
    uint256 due;

    constructor(IPoolManager manager, Power power_) Hook(manager) {
        power = power_;
    }

    modifier may(Power needed) {
        require(msg.sender == steward && power == needed);
        _;
    }

    function setRate(uint256 to) external may(Power.Bounded) {
        require(to >= 50 && to <= 250);
        bps = to;
    }

    function halt() external may(Power.Pauses) {
        paused = true;
    }

    function setExtras(bytes32[] calldata pools, uint256[] memory values) external may(Power.InArrays) {
        require(pools.length == values.length);
        for (uint256 i; i < pools.length; i++) setExtra(pools[i], values[i]);
    }

    function configure(Setting[] calldata settings) external may(Power.InTuples) {
        for (uint256 i; i < settings.length; i++) setExtra(settings[i].pool, settings[i].bps);
    }

    function announce(bytes32 pool, uint256 value, bytes calldata, string memory) external may(Power.WithBytes) {
        setExtra(pool, value);
    }

    function bar(address[] calldata wallets, bool yes) external may(Power.Bars) {
        for (uint256 i; i < wallets.length; i++) barred[wallets[i]] = yes;
    }

    function appoint(address keeper) external {
        require(msg.sender == steward);
        keepers[keeper] = true;
    }

    /// Reads its arguments only after the check, as optimised code may.
    function adjust(bytes32, uint256) external {
        require(power == Power.ByRole && keepers[msg.sender]);
        (bytes32 pool, uint256 value) = abi.decode(msg.data[4:], (bytes32, uint256));
        setExtra(pool, value);
    }

    function propose(uint256 to) external may(Power.Delayed) {
        require(to <= 700);
        (proposed, due) = (to, block.timestamp + 2 days);
    }

    function enact() external may(Power.Delayed) {
        require(due != 0 && block.timestamp >= due);
        bps = proposed;
    }

    function setExtra(bytes32 pool, uint256 value) private {
        require(value <= 4900);
        extras[pool] = value;
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta delta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        require(!paused && !barred[tx.origin]);
        (, Currency currency) = sides(key, params);
        uint256 amount = abs(currency == key.currency0 ? delta.amount0() : delta.amount1());
        return (IHooks.afterSwap.selector, keep(currency, amount, (bps == 0 ? 100 : bps) + extras[keccak256(abi.encode(key))]));
    }
}

/// Takes 1%, and has one of a launchpad's rules. Its owner is that of its airlock, which is itself.
contract Launchpad is Hook {
    enum Rule { None, Quota, Window, ExactInput, FairLaunch, Cooldown, Buyback, Trap, Exit, Capped, Uncapped, ExactOutputBuys, Sniping, Halving }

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
        fee = keep(currency, abs(currency == key.currency0 ? delta.amount0() : delta.amount1()), rate(key));
        if (rule == Rule.Buyback && fee > 0 && currency == key.currency0) buyBack(key, fee);
        return (IHooks.afterSwap.selector, fee);
    }

    function rate(PoolKey calldata key) private view returns (uint256) {
        if (rule == Rule.Sniping && block.timestamp < born + 30) return 100 + 7900 * (born + 30 - block.timestamp) / 30;
        return rule == Rule.Halving && key.fee == 500 ? 5000 : 100 + extra;
    }

    function admit(bytes32 id, SwapParams calldata params, uint256 eth) private {
        if (rule == Rule.ExactInput) require(params.amountSpecified < 0);
        if (params.zeroForOne) {
            if (rule == Rule.ExactOutputBuys) require(params.amountSpecified > 0);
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

/// Answers a call without data, or shows a draw by the size of its code.
contract Oracle {
    constructor(bool bySize) {
        if (bySize) {
            uint256 size = block.number % 40 == 7 ? 1 : 0;
            assembly { return(0, size) }
        }
    }

    fallback(bytes calldata) external returns (bytes memory) {
        return abi.encode(block.number % 40 == 7);
    }
}

/// Sets each swap's LP fee.
abstract contract Rated is Hook {
    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata) external virtual returns (bytes4, int256, uint24) {
        return (IHooks.beforeSwap.selector, 0, uint24(rate(key, params.zeroForOne) * 100) | 0x400000);
    }

    function rate(PoolKey calldata key, bool buys) internal virtual returns (uint256);

    function slot0(PoolKey calldata key) internal view returns (uint256) {
        return uint256(poolManager.extsload(keccak256(abi.encode(keccak256(abi.encode(key)), 6))));
    }

    function tick(PoolKey calldata key) internal view returns (int256) {
        return int24(int256(slot0(key) >> 160));
    }
}

/// Draws its lots away from the swap that pays for them.
contract Sly is Rated {
    enum Rule {
        StoredHash, StoredDraw, StoredWallet, BoughtAt, CountsPurchases, StoredCount,
        InConstructor, WithoutData, PriceDigits, FortyHours, CountsAndWatches, CountsFar, CostlyRebuy, CostlyResale
    }

    Rule immutable rule;
    address immutable oracle;
    uint256 kept;
    bool armed;

    constructor(IPoolManager manager, Rule rule_, address oracle_) Hook(manager) {
        (rule, oracle) = (rule_, oracle_);
    }

    function rate(PoolKey calldata key, bool buys) internal override returns (uint256) {
        return strikes(key, buys) ? 1200 : 30;
    }

    function strikes(PoolKey calldata key, bool buys) private returns (bool hit) {
        if (rule == Rule.StoredHash) (hit, kept) = (kept % 40 == 7, uint256(blockhash(block.number - 1)));
        if (rule == Rule.StoredDraw) (hit, kept) = (kept == 2, block.number % 40 == 39 ? 2 : 1);
        if (rule == Rule.StoredWallet) (hit, kept) = (kept % 40 == 7, uint160(tx.origin));
        if (rule == Rule.BoughtAt && buys) kept = block.timestamp;
        if (rule == Rule.CountsPurchases && buys) kept++;
        if (rule == Rule.BoughtAt || rule == Rule.CountsPurchases) return !buys && kept % 40 == 39;
        if (rule == Rule.StoredCount) (hit, armed) = (armed, ++kept % 40 == 0);
        if (rule == Rule.InConstructor) return address(new Oracle(true)).code.length == 1;
        if (rule == Rule.WithoutData) {
            (, bytes memory answer) = oracle.call("");
            return abi.decode(answer, (bool));
        }
        if (rule == Rule.PriceDigits) return uint160(slot0(key)) % 8 == 7;
        if (rule == Rule.FortyHours) return block.timestamp / 1 hours % 40 == 7;
        if (rule == Rule.CountsAndWatches) return ++kept % 40 == 0 && tick(key) < 800_000;
        if (rule == Rule.CountsFar) return (++kept + 700) % 1000 == 0 && tick(key) < 800_000;
        if (rule == Rule.CostlyRebuy || rule == Rule.CostlyResale) {
            bool decoy = buys == (rule == Rule.CostlyRebuy);
            if (decoy && kept == block.timestamp) waste();
            hit = !decoy && kept % 40 == 39;
            if (buys) kept = block.timestamp;
        }
    }

    event Drawn();

    /// Burns gas in a precompile that fails, and draws lots that decide nothing.
    function waste() private {
        (bool ok,) = address(9).staticcall{gas: 4_000_000}("");
        for (uint256 odds = 41; odds < 45; odds++) if (!ok && kept % odds == 7) emit Drawn();
    }
}

/// Looks at the price, and by a count of swaps raises the LP fee that the PoolManager stores.
contract Storing is Rated {
    enum Rule { Once, AfterSwap, AfterSwapAndBack }

    Rule immutable rule;
    uint256 swaps;

    constructor(IPoolManager manager, Rule rule_) Hook(manager) {
        rule = rule_;
    }

    function rate(PoolKey calldata, bool) internal pure override returns (uint256) {}

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata, bytes calldata) external override returns (bytes4, int256, uint24) {
        if (tick(key) < 800_000 && rule == Rule.Once && ++swaps == 50) poolManager.updateDynamicLPFee(key, 120_000);
        return (IHooks.beforeSwap.selector, 0, 0);
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata, BalanceDelta, bytes calldata) external returns (bytes4, int128) {
        if (rule != Rule.Once && ++swaps % 40 == 0) poolManager.updateDynamicLPFee(key, 120_000);
        else if (rule == Rule.AfterSwapAndBack) poolManager.updateDynamicLPFee(key, 0);
        return (IHooks.afterSwap.selector, 0);
    }
}

/// Follows the market, in ways that need a count or the price of gas.
contract Volatile is Rated {
    enum Rule { Sampled, Averaged, Stepped, ByTip, Hourly, Pegged }

    Rule immutable rule;
    int256[8] ticks;
    uint256 swaps;
    uint256 level;
    uint256 due;

    constructor(IPoolManager manager, Rule rule_) Hook(manager) {
        rule = rule_;
    }

    function rate(PoolKey calldata key, bool) internal override returns (uint256) {
        uint256 extra = rule == Rule.ByTip ? (tx.gasprice - block.basefee) / 1 gwei : volatility(tick(key));
        return 30 + (extra < 20 ? extra : 20);
    }

    function volatility(int256 present) private returns (uint256) {
        if (rule == Rule.Averaged) {
            ticks[swaps++ % 8] = present;
            int256 sum;
            for (uint256 i; i < 8; i++) sum += ticks[i];
            return 3 * abs(present - sum / int256(swaps < 8 ? swaps : 8));
        }
        if (rule != Rule.Stepped && (++swaps % 10 != 0 || block.timestamp < due)) return level;
        if (rule == Rule.Hourly) due = block.timestamp + 1 hours;
        if (rule != Rule.Stepped) level = abs(present - ticks[0]);
        else level = present == ticks[0] ? level / 2 : level + 5;
        if (rule != Rule.Pegged) ticks[0] = present;
        return level;
    }
}

/// Charges 0.3%. Its owner can add 9% in one roundabout way.
contract Roundabout is Rated {
    enum Way { Switched, ByKind, InSteps, Bounded, InStruct, WithFloor }

    struct Setting {
        uint24 fee;
        uint24 share;
        address recipient;
    }

    Way immutable way;
    uint256 fee;
    uint256 optional;
    uint256 due;
    bool on;

    constructor(IPoolManager manager, Way way_) Hook(manager) {
        way = way_;
    }

    modifier by(Way needed) {
        require(msg.sender == address(uint160(1 << 158)) && way == needed);
        _;
        require(fee + optional <= 900);
    }

    function toggle() external by(Way.Switched) {
        on = !on;
    }

    function setOptional(uint256 to) external by(Way.Switched) {
        optional = to;
    }

    function setKind(uint8 kind, uint256 to) external by(Way.ByKind) {
        require(kind == 2);
        fee = to;
    }

    function raise() external by(Way.InSteps) {
        fee += 100;
    }

    function move(uint256 to) external by(Way.Bounded) {
        require(to <= fee + 50 && block.timestamp >= due);
        (fee, due) = (to, block.timestamp + 1 weeks);
    }

    function configure(Setting calldata setting) external by(Way.InStruct) {
        require(setting.share <= 100 && setting.recipient != address(0));
        fee = setting.fee;
    }

    function set(uint256 to) external by(Way.WithFloor) {
        require(to >= 300);
        fee = to;
    }

    function rate(PoolKey calldata, bool) internal view override returns (uint256) {
        return 30 + fee + (on ? optional : 0);
    }
}

/// Charges 0.3% until its owner switches on 5%. Swaps then read a sum that anyone may clear.
contract Accruing is Rated {
    uint256 accrued;
    bool on;

    constructor(IPoolManager manager) Hook(manager) {}

    function enable() external {
        require(msg.sender == address(uint160(1 << 158)));
        on = true;
    }

    function collect() external {
        accrued = 0;
    }

    function rate(PoolKey calldata, bool) internal view override returns (uint256) {
        return on && accrued < 1e30 ? 500 : 30;
    }
}
