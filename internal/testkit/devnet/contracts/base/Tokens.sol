// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Slots} from "./Proxies.sol";

/// An ERC-20 that anyone may mint. It is set up by a call so that it also works behind a proxy.
contract Token {
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    string public name;
    string public symbol;
    uint8 public decimals;
    /// The share of each transfer that is burned on the way.
    uint16 internal taxBps;
    bool private initialized;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    function initialize(string calldata name_, string calldata symbol_, uint8 decimals_, uint16 taxBps_) external {
        require(!initialized, "already initialized");
        (name, symbol) = (name_, symbol_);
        (decimals, taxBps, initialized) = (decimals_, taxBps_, true);
    }

    function mint(address to, uint256 value) public payable virtual {
        totalSupply += value;
        balanceOf[to] += value;
        emit Transfer(address(0), to, value);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        require(allowed >= value, "insufficient allowance");
        if (allowed != type(uint256).max) allowance[from][msg.sender] = allowed - value;
        move(from, to, value);
        return true;
    }

    function move(address from, address to, uint256 value) internal virtual {
        require(balanceOf[from] >= value, "insufficient balance");
        uint256 tax = value * taxBps / 10_000;
        if (tax != 0) burn(from, tax);
        balanceOf[from] -= value - tax;
        balanceOf[to] += value - tax;
        emit Transfer(from, to, value - tax);
    }

    function burn(address from, uint256 value) internal {
        balanceOf[from] -= value;
        totalSupply -= value;
        emit Transfer(from, address(0), value);
    }
}

/// Like Arbitrum's WETH, and unlike WETH9, it logs deposits and withdrawals as transfers.
contract WrappedEther is Token {
    receive() external payable {
        deposit();
    }

    function mint(address to, uint256 value) public payable override {
        require(msg.value == value, "WETH must be backed");
        super.mint(to, value);
    }

    function deposit() public payable {
        mint(msg.sender, msg.value);
    }

    function withdraw(uint256 value) external {
        burn(msg.sender, value);
        (bool ok,) = msg.sender.call{value: value}("");
        require(ok, "ETH refused");
    }
}

/// The beacon of all Stock Tokens, which also holds the issuer's pause and blocklist.
contract StockBeacon {
    address public owner = msg.sender;
    address public implementation;
    bool public paused;
    mapping(address => bool) public isBlocked;

    event Upgraded(address indexed implementation);

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner");
        _;
    }

    constructor(address implementation_) {
        implementation = implementation_;
    }

    function upgradeTo(address next) external onlyOwner {
        implementation = next;
        emit Upgraded(next);
    }

    function setPaused(bool value) external onlyOwner {
        paused = value;
    }

    function setBlocked(address account, bool value) external onlyOwner {
        isBlocked[account] = value;
    }

    function checkTransfer(address from, address to) external view {
        require(!paused, "transfers are paused");
        require(!isBlocked[from] && !isBlocked[to], "account is blocked");
    }
}

/// Balances never rebase: a split changes only the multiplier that turns them into shares.
contract StockToken is Token {
    uint256 private multiplier;
    uint256 public effectiveAt;

    function uiMultiplier() public view returns (uint256) {
        return multiplier == 0 ? 1e18 : multiplier;
    }

    function newUIMultiplier() external view returns (uint256) {
        return uiMultiplier();
    }

    function setUIMultiplier(uint256 value) external {
        require(msg.sender == beacon().owner(), "not the issuer");
        (multiplier, effectiveAt) = (value, block.timestamp);
    }

    function move(address from, address to, uint256 value) internal override {
        beacon().checkTransfer(from, to);
        super.move(from, to, value);
    }

    function beacon() private view returns (StockBeacon) {
        return StockBeacon(Slots.get(Slots.BEACON));
    }
}
