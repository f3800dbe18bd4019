// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// Keeps its balances as shares, as the local chain's Token lays them out, so a transfer may arrive a unit short.
contract ShareToken {
    uint256 public totalSupply;
    mapping(address => uint256) private shares;
    mapping(address => mapping(address => uint256)) public allowance;
    string public name;
    string public symbol;
    uint8 public decimals;

    function balanceOf(address owner) external view returns (uint256) {
        return shares[owner] * 1173 / 1000;
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        return move(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        allowance[from][msg.sender] -= value;
        return move(from, to, value);
    }

    function move(address from, address to, uint256 value) private returns (bool) {
        shares[from] -= value * 1000 / 1173;
        shares[to] += value * 1000 / 1173;
        return true;
    }
}
