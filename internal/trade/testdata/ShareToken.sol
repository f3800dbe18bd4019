// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// Keeps its balances as shares, as the local chain's Token lays them out, so a transfer may arrive a unit short.
contract ShareToken {
    uint256 public totalSupply;
    mapping(address => uint256) internal shares;
    mapping(address => mapping(address => uint256)) public allowance;
    string public name;
    string public symbol;
    uint8 public decimals;

    /// The units that a thousand shares are.
    function rate() internal pure virtual returns (uint256) {
        return 1173;
    }

    function balanceOf(address owner) external view returns (uint256) {
        return shares[owner] * rate() / 1000;
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        return true;
    }

    function transfer(address to, uint256 value) public virtual returns (bool) {
        return move(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) public virtual returns (bool) {
        allowance[from][msg.sender] -= value;
        return move(from, to, value);
    }

    function move(address from, address to, uint256 value) private returns (bool) {
        shares[from] -= value * 1000 / rate();
        shares[to] += value * 1000 / rate();
        return true;
    }
}

/// A transfer may arrive a thousand units short.
contract CoarseShareToken is ShareToken {
    function rate() internal pure override returns (uint256) {
        return 1_000_173;
    }
}

contract WholeToken is ShareToken {
    function rate() internal pure override returns (uint256) {
        return 1000;
    }

    function mint(address to, uint256 value) external {
        shares[to] += value;
    }
}

/// Taxes only plain transfers, which a sale does without.
contract PushedTaxToken is WholeToken {
    function transfer(address to, uint256 value) public override returns (bool) {
        super.transfer(to, value);
        shares[to] -= value * 2 / 100;
        return true;
    }
}

/// Taxes plain transfers, and limits a sale.
contract LimitedTaxToken is PushedTaxToken {
    function transferFrom(address from, address to, uint256 value) public override returns (bool) {
        require(value <= 150e18, "too much");
        return super.transferFrom(from, to, value);
    }
}

/// Takes its tax from the seller, on top of the amount.
contract SurchargeToken is WholeToken {
    function transferFrom(address from, address to, uint256 value) public override returns (bool) {
        shares[from] -= value / 100;
        return super.transferFrom(from, to, value);
    }
}

/// Taxes only what a spender pulls, which a test of plain transfers misses.
contract PulledTaxToken is WholeToken {
    function transferFrom(address from, address to, uint256 value) public override returns (bool) {
        super.transferFrom(from, to, value);
        shares[to] -= value * 3 / 1000;
        return true;
    }
}
