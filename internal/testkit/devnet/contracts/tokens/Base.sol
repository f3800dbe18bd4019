// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// An ERC-20 that anyone may mint until its launch, so that its pools can be filled. Then its supply is fixed.
abstract contract Launched {
    string public name;
    string public symbol;
    uint8 public decimals;
    uint256 public totalSupply;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => uint256) internal held;
    address internal router;
    bool internal launched;

    event Transfer(address indexed from, address indexed to, uint256 value);

    function initialize(string calldata name_, string calldata symbol_, uint8 decimals_, uint16) external {
        require(!launched, "launched");
        (name, symbol, decimals) = (name_, symbol_, decimals_);
    }

    function launch(address router_) public virtual {
        require(!launched, "launched");
        (router, launched) = (router_, true);
    }

    function mint(address to, uint256 value) public virtual {
        require(!launched, "launched");
        create(to, value);
    }

    function balanceOf(address account) public view virtual returns (uint256) {
        return held[account];
    }

    function create(address to, uint256 value) internal virtual {
        totalSupply += value;
        held[to] += value;
    }

    function spend(address from, uint256 value) internal {
        require(allowance[from][msg.sender] >= value, "insufficient allowance");
        allowance[from][msg.sender] -= value;
    }

    function move(address from, address to, uint256 value) internal virtual {
        require(held[from] >= value, "insufficient balance");
        uint256 tax = value * (isPool(to) ? onSale(from, value) : onReceipt(to, value)) / 10_000;
        held[from] -= value;
        held[to] += value - tax;
        totalSupply -= tax;
        emit Transfer(from, to, value - tax);
    }

    function isPool(address account) internal view returns (bool) {
        return account.code.length > 0 && account != router;
    }

    /// These two may refuse, and return a tax in basis points.
    function onSale(address, uint256) internal virtual returns (uint256) {}
    function onReceipt(address, uint256) internal virtual returns (uint256) {}
}

contract FixedToken is Launched {
    function approve(address spender, uint256 value) public virtual returns (bool) {
        allowance[msg.sender][spender] = value;
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        spend(from, value);
        move(from, to, value);
        return true;
    }
}

/// Remembers when each wallet last received it.
abstract contract Timed is FixedToken {
    mapping(address => uint256) internal boughtAt;
    mapping(address => uint256) internal boughtIn;

    function onReceipt(address to, uint256) internal override returns (uint256) {
        if (to != router) (boughtAt[to], boughtIn[to]) = (block.timestamp, block.number);
        return 0;
    }

    function heldFor(address wallet) internal view returns (uint256) {
        return boughtAt[wallet] == 0 ? 0 : block.timestamp - boughtAt[wallet];
    }
}
