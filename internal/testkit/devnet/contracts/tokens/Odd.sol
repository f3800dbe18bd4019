// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {FixedToken, Launched, Timed} from "./Base.sol";

/// Counts in shares, which are 1.1 tokens from its launch, so that a transfer can arrive a unit short.
contract ShareToken is FixedToken {
    function balanceOf(address account) public view override returns (uint256) {
        return launched ? held[account] * 11 / 10 : held[account];
    }

    function move(address from, address to, uint256 value) internal override {
        super.move(from, to, value * 10 / 11);
    }
}

contract CooldownToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(block.timestamp >= boughtAt[from] + 10 minutes, "cooling down");
        return 0;
    }
}

contract BlockCooldownToken is Timed {
    function onSale(address from, uint256) internal view override returns (uint256) {
        require(boughtIn[from] == 0 || block.number >= boughtIn[from] + 5, "cooling down");
        return 0;
    }
}

/// Moves only in the first four hours of each day from its launch.
contract HoursToken is FixedToken {
    uint256 opened;

    function launch(address router_) public override {
        super.launch(router_);
        opened = block.timestamp;
    }

    function move(address from, address to, uint256 value) internal override {
        require(!launched || (block.timestamp - opened) % 1 days < 4 hours, "closed");
        super.move(from, to, value);
    }
}

contract WalletLimitToken is FixedToken {
    function onReceipt(address to, uint256 value) internal view override returns (uint256) {
        require(to == router || held[to] + value <= 2000e18, "wallet limit");
        return 0;
    }
}

/// Like USDT, it returns nothing, and replaces no allowance with another.
contract NoReturnToken is Launched {
    function approve(address spender, uint256 value) external {
        require(value == 0 || allowance[msg.sender][spender] == 0, "clear it first");
        allowance[msg.sender][spender] = value;
    }

    function transfer(address to, uint256 value) external {
        move(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) external {
        spend(from, value);
        move(from, to, value);
    }
}

/// Its controller has every power but upgrading, under names that give none away.
contract ControlledToken is FixedToken {
    address private boss;
    bool private resting;
    uint16 private tithe;
    mapping(address => bool) private friends;

    modifier onlyBoss() {
        require(msg.sender == boss, "not the boss");
        _;
    }

    function launch(address router_) public override {
        super.launch(router_);
        boss = msg.sender;
    }

    function reward(address to, uint256 value) external onlyBoss {
        create(to, value);
    }

    function rest(bool value) external onlyBoss {
        resting = value;
    }

    function befriend(address wallet, bool value) external onlyBoss {
        friends[wallet] = value;
    }

    function tune(uint16 value) external onlyBoss {
        require(value <= 2500, "too much");
        tithe = value;
    }

    function retire() external onlyBoss {
        boss = address(0);
    }

    function onSale(address from, uint256) internal view override returns (uint256) {
        require(!resting && !friends[from], "not now");
        return tithe;
    }
}
