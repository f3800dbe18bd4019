// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

contract Callee {
    uint256 private written;

    function echo(uint256 value) external pure returns (uint256) {
        return value;
    }

    /// Returns this many bytes, of which the first is 0xEF.
    function flood(uint256 size) external pure {
        assembly {
            mstore8(0x100, 0xef)
            return(0x100, size)
        }
    }

    function refuse() external pure {
        revert("refused");
    }

    function burn() external pure {
        assembly {
            invalid()
        }
    }

    function write() external {
        written++;
    }

    function sender() external view returns (address) {
        return msg.sender;
    }

    function callBack() external view returns (uint256) {
        return this.echo(7);
    }

    function surroundings() external payable returns (address, uint256, uint256, uint256, address) {
        return (tx.origin, tx.gasprice, msg.value, gasleft(), address(this));
    }
}
